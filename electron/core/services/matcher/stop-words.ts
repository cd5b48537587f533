/** Function words, which say nothing about a subject. */
export const STOP_WORDS = new Set(
  `a about above after again against all also am an and any are aren as at be because been before being below
  between both but by can cannot could couldn d did didn do does doesn doing don down during each e eg etc few for
  from further g had has hasn have haven having he her here hers him his how i ie if in into is isn it its itself
  just let ll m may me might more most must my myself no nor not now of off on once only or other our ours out over
  own please re s same shall she should shouldn so some such t than that the their theirs them then there these they
  this those through to too under until up us ve very via was wasn we were weren what when where whether which while
  who whom whose why will with within without won would wouldn you your yours yourself`.split(/\s+/),
)

/** Chinese particles and pronouns. They end a phrase, as a space would. */
export const PARTICLES = '的了吗呢吧啊呀么我你您他她它们这那哪'

/** Chinese function words that are also part of other words, as 请 is of 请求. They count only there. */
export const STOP_CHARACTERS = '些个一是在把被给和与或就都也还很请帮什怎'
