// Hooks run this after every shell command.
import { commandsIn } from './commands.ts'

const FAILURE =
  /(?:error|exception)s?\b|\b(?:err|fatal|fail(?:s|ed|ure)?|panic(?:ked)?|denied|refus(?:ed|ing)|rejected|cannot|can't|couldn't|unable|invalid|unknown|unrecognized|unsupported|missing|forbidden|unauthorized|exceeded|expired|mismatch|timed out|killed|no (?:such|module|space|matching)|(?:could|does|did|is|was) not|not (?:found|set|allowed|permitted)|already (?:exists|in use))\b|\berr_|错误|失败|异常|无法|找不到|未找到|不存在|拒绝|超时|过期/i
const NONE =
  /\b(?:0|no|without) (?:errors?|fail\w*)|\b(?:errors?|fail\w*)[:= ]+0\b|^\s*(?:[✓✔]|ok |PASS).*/gim
const END_CHARACTERS = 6000

/** These print files and history, where an error's words are only text. */
const VIEWERS = new Set(
  'cat bat nl head tail less sed awk grep rg ls find tree wc sort uniq cut diff echo printf jq cd pwd get-content'.split(
    ' ',
  ),
)

export const saysFailure = (text: string): boolean => FAILURE.test(text.replaceAll(NONE, ''))

/** For a command whose exit code is unknown, or was hidden by a pipe. */
export function seemsToHaveFailed(command: string, output: string): boolean {
  if (!saysFailure(output.slice(0, END_CHARACTERS)) && !saysFailure(output.slice(-END_CHARACTERS)))
    return false
  return commandsIn(command, { home: '/', cwd: undefined }).some(
    ({ program, args }) =>
      !VIEWERS.has(program) && !(program === 'git' && /^(?:diff|log|show|grep|blame)$/.test(args[0] ?? '')),
  )
}
