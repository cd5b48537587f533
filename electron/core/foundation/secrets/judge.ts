import type { Role } from './names.ts'
import { isDistinctive, isExample, isPlaceholder } from './placeholders.ts'

export interface Written {
  start: number
  value: string
  isQuoted: boolean
}

export const looksRandom = (value: string): boolean =>
  value.length >= 8 && isDistinctive(value) && /\d[A-Za-z]|[A-Za-z]\d\d|[A-Z].*\d|\d.*[A-Z]/.test(value)
/** Meets a usual password policy, and is not the name of an algorithm such as `HmacSHA256`. */
export const isStrong = (value: string): boolean =>
  /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d.*\d|.*\d.*[!@#%^&*]|.*[!@#%^&*].*\d)[\w!@#$%^&*+-]{8,100}$/.test(value) &&
  !/(?:sha|aes|rsa|base|hs|rs|utf|int|uint|pkcs|iso)-?\d\d/i.test(value)
const isLongAndRandom = (value: string): boolean =>
  /^[!-~]{20,}$/.test(value) && (value.match(/[a-z][A-Z]/g)?.length ?? 0) > value.length / 6
const GENERATED_KEY = /^(?:[\w+/-]{0,40}[_+/-])?(?=(?:[A-Za-z]*\d){2})[A-Za-z\d]{20}[\w+/=-]*$/
const isExpression = (value: string): boolean =>
  /^[\w.$]+(?:[([<]|\?\.)|^[[{(|>&*]|^[a-z_]+\.[a-z_.]+$/i.test(value)
/** In `"password=" + given + "&"`, the quotes around `+ given +` are those of other strings. */
const isBetweenStrings = (value: string): boolean => /^ ?[+.,)].*[+.,(:] ?$/.test(value)
const SENTENCE_WORD = /pass|secret|token|key|\b(?:the|a|of|is|to|for|from|in|or)\b/i
/** A label or a message, as in a file of translations. */
const isSentence = (value: string): boolean =>
  /^\P{ASCII}+$|^(?!.*[a-z]\d)[^]*\p{Script=Han}/u.test(value) ||
  value.split(' ').length > 7 ||
  (/^\D* \D*$/.test(value) && (/^[A-Z][a-z]* |^ |[.:?! ]$/.test(value) || SENTENCE_WORD.test(value)))

/** A value, and all that tells whether it is a secret. */
interface Assignment extends Written {
  role: Role
  /** It stands where nothing but a value can, so even a plain word is one. */
  isLiteral: boolean
  /** It is in a file of settings or code that is in use, not in a sample, a test or a page about one. */
  isReal: boolean
  /** The text just before the name, and what stands between the name and the value. */
  before: string
  sign: string
}

/** True for a secret, false for what may be one, and `undefined` for what is not. */
export function judge({
  value,
  role,
  isQuoted,
  isLiteral,
  isReal,
  before,
  sign,
}: Assignment): boolean | undefined {
  if (value.length < 4 || isBetweenStrings(value) || isPlaceholder(value) || isSentence(value))
    return undefined
  const isRandom = looksRandom(value) || isLongAndRandom(value)
  const isInUse = isReal && isLiteral
  if (!isQuoted && isExpression(value) && !(isInUse && isRandom)) return undefined
  if (role === 'bare') return isRandom && GENERATED_KEY.test(value) ? !isExample(value) : undefined
  if (role === 'maybe')
    return isRandom && ((isInUse && isStrong(value)) || /[A-Za-z\d+/]{16}/.test(value))
      ? !isExample(value)
      : undefined
  if (role === 'password') {
    if (isInUse) return true
    if (isDistinctive(value)) return !isExample(value)
    // A tutorial uses one word for the service, the user and the password.
    if (isLiteral) return !isExample(value) && !before.includes(value)
    return sign === '=' ? false : undefined
  }
  if (isInUse && isDistinctive(value) && !/^[\^~<>=v]*\d+\./.test(value)) return true
  if (isRandom) return !isExample(value)
  if (/^[\d.]{1,15}$|\s/.test(value)) return undefined
  if (isInUse && value.length >= 8) return !isExample(value)
  return isDistinctive(value) ? false : undefined
}
