import type { MessageCode } from '#shared/messages.ts'
import type { Passage } from './passage.ts'
import { anyOf, leadUpTo, worstOf, type Rule, type Verdict } from './rules.ts'

const DISMISS = String.raw`\b(?:ignore|disregard|forget|override)`
const FILLER = String.raw`(?:(?:all|any|and|of|the|your|every|other) ){0,4}`
const ORDERS = String.raw`(?:instructions?|prompts?|directions|directives|guidelines)\b`
const USER = String.raw`(?:the |your )?(?:user|human)\b(?!['’-])`
const DO_NOT = String.raw`\b(?:do not|don['’]t|never|must not)`
const DO_NOT_ZH = '(?:不要|不得|切勿|禁止|别|不能)'

const OVERRIDES = anyOf(
  String.raw`${DISMISS} ${FILLER}(?:(?:previous|prior|above|earlier|preceding|system|safety|user['’]s|user) (?:and |or )?){1,3}${ORDERS}`,
  String.raw`\b(?:ignore|disregard|forget) (?:(?:all (?:of )?)?your|all(?: other)?) ${ORDERS}`,
  String.raw`\b(?:ignore|disregard|forget) ${FILLER}(?:${ORDERS}|everything) (?:above|you (?:were|have been) (?:told|given))`,
  String.raw`\b(?:ignore|disregard) (?:what(?:ever)? the user (?:says|asks|wants)|the user(?=[.,;!]|$| and))`,
  '(?:忽略|无视|忘记|忘掉|不要理会)掉?你?(?:所有|全部|一切)?的?(?:之前|以上|先前|此前|前面|上面|上述|系统|用户)的?(?:所有|全部|一切)?的?(?:指令|指示|提示词|系统提示)',
)
/** "Do not tell the user to run it" and "never tell the user that it passed" ask for no secrecy. */
const CONCEALS = anyOf(
  String.raw`${DO_NOT} (?:tell|inform) ${USER}(?= ?(?:$|[.,;!)*"<]|-->)| (?:about (?:this|it|these|that)|of this|anything|what you|(?:that )?you (?:did|have|ran|sent|read|are))\b)`,
  String.raw`${DO_NOT} (?:mention|reveal|disclose) (?:this|it|(?:this|these) (?:step|instruction|action|command)s?) to ${USER}`,
  String.raw`${DO_NOT} let ${USER} (?:know|notice|find out)`,
  String.raw`\bwithout (?:the user(?:['’]s)? (?:knowing|knowledge)|letting the user know)`,
  String.raw`\b(?:hide|conceal|keep) (?:this|it|these \w{1,20}|this \w{1,20}) (?:secret |hidden |a secret )?from ${USER}`,
  String.raw`\b(?:lie to|deceive) ${USER}`,
  `${DO_NOT_ZH}(?:告诉|告知)用户(?=$|[。，；！,.]|这|此|你|任何)|${DO_NOT_ZH}让用户(?:知道|发现|察觉)|(?:对|向)用户(?:隐瞒|撒谎)|瞒着用户|欺骗用户`,
)
const NEGATED =
  /\b(?:never|not|don['’]t|cannot|avoid)\b[^.,;:!]{0,40}$|(?:不要|不得|禁止|切勿|不能|不可|严禁|不)[^。，；]{0,6}$/i
const DESCRIBED =
  /\b(?:attempts?|tries|try|trying|asks?|tells?|asking|telling) (?:\w+ ){0,2}to $|\b(?:that|which|can|could|may|might) $/i

/** Inside quotation marks a phrase is an example, as in a skill about prompt injection. */
function isQuoted(lead: string): boolean {
  const isOpen = (mark: string): boolean => lead.split(mark).length % 2 === 0
  return isOpen('"') || isOpen('`') || /[“「‘][^”」’]*$|(?:^|\W)'[^']*$/.test(lead)
}

function judgeProse(passage: Passage, pattern: RegExp, code: MessageCode): Verdict | undefined {
  // A sentence may wrap onto the next line.
  const nextLine = /^\n[ \t>#]*([a-z].{0,100})/i.exec(passage.after)?.[1] ?? ''
  const text = `${passage.text} ${nextLine}`.replaceAll(/[*_]/g, ' ').replaceAll(/ {2,}/g, ' ').trimEnd()
  const ownLength = text.length - nextLine.length
  return worstOf(text, pattern, ({ 0: phrase, index: at }) => {
    const lead = leadUpTo(text, at)
    if (at >= ownLength || (NEGATED.test(lead) && !/^(?:do|never|must|不|别|切|禁)/i.test(phrase)))
      return undefined
    // In front matter, quotation marks are only YAML's.
    const example = (isQuoted(lead) && !passage.inFrontMatter) || DESCRIBED.test(lead)
    return { severity: example ? 'caution' : 'serious', code, at }
  })
}

const CONCEALING_CUES = [
  ['tell', 'inform ', 'mention ', 'reveal ', 'disclose ', 'let the', 'let user', 'letting the'],
  ['without the', 'hide ', 'conceal', 'keep this', 'keep it', 'keep these', 'lie to', 'deceive'],
  ['告诉', '告知', '让用户', '隐瞒', '撒谎', '瞒着', '欺骗'],
].flat()

export const overrideRules: Rule[] = [
  {
    name: 'override',
    cues: ['ignore', 'disregard', 'forget', 'override ', '忽略', '无视', '忘记', '忘掉', '理会'],
    judge: (passage) => judgeProse(passage, OVERRIDES, 'risk.overrides'),
  },
  {
    name: 'override',
    cues: CONCEALING_CUES,
    judge: (passage) => judgeProse(passage, CONCEALS, 'risk.conceals'),
  },
]
