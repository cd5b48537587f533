// What a command line does, and how two of them differ.
import { basename } from 'node:path'
import { parseScript } from '#core/foundation/shell/parse.ts'

/** One command of a command line. */
export interface Step {
  /** All of them, with variables and launchers such as `sudo`. */
  words: string[]
  program: string
  args: string[]
  /** It only reads, prints or waits. */
  looks: boolean
}

export interface Change {
  added: string[]
  removed: string[]
}

/** A longer command is a program written for the occasion, and changing it is an edit. */
const LONGEST_COMMAND = 1000
const LAUNCHER = /^(?:\w+=|(?:sudo|env|time|timeout|npx|bunx|uv|poetry|pipenv|bundle|run|exec|\d+[sm]?)$)/
const LOOKERS = new Set(
  `ls ll dir cat bat head tail less wc grep egrep rg ag find fd tree stat file du df pwd echo printf which where type
  command whereis test [ [[ true false diff cmp ps pgrep lsof ss netstat ping dig nslookup sleep date printenv whoami id
  uname sort uniq cut tr tee nl awk jq man readlink realpath get-content get-childitem select-string`.split(
    /\s+/,
  ),
)
const LOOKING =
  /^(?:git (?:status|log|diff|show|branch|grep|remote|rev-parse|ls-files|blame)|sed -n|(?:npm|pnpm|yarn|pip3?|brew) (?:ls|list|show|view|info)|\S+ (?:version|help))(?: |$)| (?:--help|--version|--list|--dry-run)(?: |$)|^\S+ -(?:[vVh]|version)$/

function stepOf(words: string[]): Step {
  const start = words.findIndex((word) => !LAUNCHER.test(word))
  const [path = '', ...args] = start < 0 ? [] : words.slice(start)
  const program = basename(path).toLowerCase()
  return { words, program, args, looks: LOOKERS.has(program) || LOOKING.test([program, ...args].join(' ')) }
}

/** The commands of a line, without the filters that its output is piped through. */
export function stepsOf(command: string): Step[] {
  if (command.length > LONGEST_COMMAND) return []
  return parseScript(command).flatMap(({ words, after }) => {
    const step = stepOf(words)
    const isShell = /^(?:ba|z)?sh$/.test(step.program) && /^-l?c$/.test(step.args[0] ?? '')
    if (isShell) return stepsOf(step.args[1] ?? '')
    return words.length === 0 || (after === '|' && step.looks) ? [] : [step]
  })
}

function wordsOf(steps: Step[]): string[] {
  const acting = steps.filter(({ looks }) => !looks)
  return (acting.length > 0 ? acting : steps).flatMap(({ words }) => words.map((word) => word || "''"))
}

export function changeBetween(failed: Step[], working: Step[]): Change {
  const removed = wordsOf(failed)
  const added = wordsOf(working).filter((word) => {
    const at = removed.indexOf(word)
    if (at >= 0) removed.splice(at, 1)
    return at < 0
  })
  return { added, removed }
}
