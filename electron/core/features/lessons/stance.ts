// What a sentence tells its reader to do or not to do, as far as its words alone show.
import { likeness, termsIn } from './likeness.ts'

const FORBIDS =
  /^(?:(?:so|but|please|we|you) )*(?:never|do(?: not|n['’]t)|avoid|stop|no longer|(?:must|should)(?: not|n['’]t))(?! forget)\b|不要(?!忘)|不应该?|不得|禁止|严禁|切勿|避免|^(?:千万)?别(?!忘)/i
const DEMANDS =
  /^(?:(?:so|but|please|we|you) )*(?:always|must|should|use|prefer|remember to|make sure|do(?: not|n['’]t) forget)\b|\binstead$|必须|务必|一定要|应该|应当|始终|记得|改用|要先|别忘|不要忘/i
/** "Never merge without a review" agrees with "Merge after a review". */
const CONDITIONS = /\b(?:before|after|without|unless|until|only|except|if|when)\b|[前后没未只]|除非|如果/gi
const SAME_SUBJECT = 0.85

export const clausesOf = (text: string): string[] =>
  text
    .split(/[.;:!,](?:\s+|$)|\s[-–—]+\s|[。；：！，\n]/)
    .map((clause) => clause.trim())
    .filter(Boolean)

export const forbids = (clause: string): boolean => FORBIDS.test(clause.replace(/^\P{L}+/u, ''))
export const demands = (clause: string): boolean => !forbids(clause) && DEMANDS.test(clause)

function haveSameSubject(a: string, b: string): boolean {
  const conditions = (clause: string) => (clause.toLowerCase().match(CONDITIONS) ?? []).sort().join()
  const terms = (clause: string) => termsIn(clause.replace(FORBIDS, '').replace(DEMANDS, ''))
  return conditions(a) === conditions(b) && terms(a).size > 1 && likeness(terms(a), terms(b)) >= SAME_SUBJECT
}

/** Whether a lesson forbids what a principle asks for, or asks for what it forbids. */
export const goesAgainst = (lesson: string, principle: string): boolean =>
  clausesOf(lesson).some((said) =>
    clausesOf(principle).some(
      (rule) => (forbids(rule) ? demands(said) : forbids(said)) && haveSameSubject(said, rule),
    ),
  )

export const saysTheSame = (lesson: string, principle: string): boolean =>
  forbids(lesson) === forbids(principle) && haveSameSubject(lesson, principle)
