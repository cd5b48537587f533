import { stripVTControlCharacters } from 'node:util'
import { clip } from '#core/foundation/disk/text.ts'

const END_CHARACTERS = 3000
const LINE_CHARACTERS = 200

const NAMES_A_CAUSE =
  /not (?:found|supported|set|defined|installed|permitted|recognized)|no such|no module|cannot|can't|could not|unable to|denied|refused|missing|invalid|illegal|unknown|unrecognized|unsupported|requires|out of memory|already in use|找不到|无法|不存在|拒绝/i
const IS_AN_ERROR = /error|exception|fatal|panic|ERR!|错误|失败/i
/** Frames, warnings and closing lines, which read the same whatever went wrong. */
const SAYS_LITTLE =
  /^(?:at |File "|Traceback|raise |throw |hint:|note:|\W*(?:npm )?warn|(?:error:? )?(?:command failed|(?:process )?exit(?:ed with)? (?:code|status))|make(?:\[\d+\])?: \*\*\* \[)|complete log|^npm (?:ERR!|error) (?:code|errno|syscall|path) |^\P{L}*$/iu

const weightOf = (line: string): number =>
  SAYS_LITTLE.test(line) ? 0 : 1 + Number(IS_AN_ERROR.test(line)) + 2 * Number(NAMES_A_CAUSE.test(line))

/** The start and end of a command's output, without colours. */
export const endsOf = (output: string): string =>
  stripVTControlCharacters(
    output.length > 2 * END_CHARACTERS
      ? `${output.slice(0, END_CHARACTERS)}\n${output.slice(-END_CHARACTERS)}`
      : output,
  )

/** The line of a failed command's output that best says what went wrong. Empty if none does. */
export function errorLine(output: string): string {
  let best = { line: '', weight: 0 }
  for (const whole of endsOf(output).split(/[\r\n]+/)) {
    const line = clip(whole.trim(), LINE_CHARACTERS)
    const weight = weightOf(line)
    if (weight > best.weight) best = { line, weight }
  }
  return best.line
}
