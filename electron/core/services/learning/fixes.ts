// A fix is a command that failed and then worked because it was run differently, or after a set-up step.
import { basename } from 'node:path'
import type { Turn } from '#core/foundation/transcripts/turn.ts'
import { type Change, changeBetween, type Step, stepsOf } from './command-change.ts'
import { endsOf, errorLine } from './error-line.ts'
import type { Finding } from './lesson.ts'

/** How many commands after a failure may hold its fix. */
const REACH = 12

const PASSING_TROUBLE =
  /timed? ?out|ETIMEDOUT|ECONNRESET|EAI_AGAIN|connection reset|temporar|try again|rate.?limit|too many requests|(?:unexpected|early) EOF|\b50[234]\b|could not resolve host|index\.lock|could not get lock|fetch first|non-fast-forward|超时|稍后/i
const REFUSED_BY_CLIENT =
  /user (?:doesn't want|rejected|denied)|requires approval|interrupted by user|tool_use_error/i
const FAULT_IN_CODE =
  /assert|expected.*(?:got|received|but|to )|\d+ (?:failed|failing|problems?|errors?)\b|\bFAIL(?:ED)?\b|(?:Syntax|Type|Name|Index|Key|Value|Reference|Attribute)Error|panicked|error TS\d|would reformat|CONFLICT/
const BAD_USAGE =
  /(?:invalid|illegal|unknown|unrecognized|unsupported|unexpected) (?:option|flag|argument|command|switch|primary)|usage:|command not found|: not found|not recognized|missing script|no rule to make|is not a \S+ command|no such (?:option|command)|未找到命令|不是内部或外部命令/i
const BAD_SET_UP =
  /no module named|cannot find (?:module|package)|not (?:set|installed|running|supported)|ECONNREFUSED|connection refused|permission denied|out of memory|environment variable|already in use/i
const MISSING_PATH =
  /no such file|ENOENT|does not exist|cannot (?:open|access|find|stat)|can't open|not found|did not match|no tests? (?:found|ran)|不存在|找不到|没有那个文件/i

/** Steps that set the scene for another. */
const PREPARING = new Set(['', 'cd', 'pushd', 'export', 'source', '.', 'set', 'unset', 'nvm'])
const SETS_UP =
  /(?:^|[ :])(?:install|i|ci|add|sync|up|start|generate|codegen|build|rebuild|migrate|prepare|init|login|activate|use|use-context|config|set|update|upgrade|tidy|download|fetch|restore|clean|prune|create|createdb|enable|chmod|chown|mkdir|export|source|unset|ssh-add|ulimit)(?:[ :]|$)/
const CHANGES_CODE =
  /^(?:g?sed|perl|patch|apply_patch|prettier|black|gofmt|git (?:stash|checkout|restore|reset|apply|add|commit))\b| (?:--fix|--write|fmt|format)\b/
/** These get past a check, or only change how much is printed. */
const NO_CURE =
  /^(?:--no-verify|--fix|--write|--update-?snapshots?|--passWithNoTests|--exit-zero|-DskipTests|--(?:ignore|deselect|skip|exclude)(?:=.*)?|--verbose|--debug|--quiet|--silent|-v+|-q|--tb=.*|--reporter=.*|--retr(?:y|ies).*)$/i
const FAMILIES = [
  /^(?:npm|pnpm|yarn|bun|node|tsx|ts-node|jest|vitest)$/,
  /^(?:python[\d.]*|py|pip3?|pipx|pytest|conda)$/,
  /^(?:docker|docker-compose|podman)$/,
  /^(?:gradlew?|mvnw?)$/,
  /^(?:make|gmake|just|task)$/,
]

const isOption = (word: string): boolean => /^(?:-|\w+=)/.test(word)
const isPath = (word: string): boolean => /[/\\]|\.[a-z]\w*$/i.test(word)
const operandsOf = ({ args }: Step): string[] => args.filter((arg) => !isOption(arg) && arg !== 'run')
const lineOf = ({ words }: Step): string => words.join(' ')

/** Whether two words differ only by a slip of the fingers. `python` and `python3` differ by more. */
function isSlip(a: string, b: string): boolean {
  const letters = (word: string) => word.replaceAll(/[\d.]/g, '')
  if (letters(a) === letters(b) || isOption(a) || Math.min(a.length, b.length) < 3) return false
  if (FAMILIES.some((family) => family.test(basename(a)) && family.test(basename(b)))) return false
  let [start, end] = [0, 0]
  const shorter = Math.min(a.length, b.length)
  while (start < shorter && a[start] === b[start]) start++
  while (end < shorter - start && a.at(-1 - end) === b.at(-1 - end)) end++
  return Math.max(a.length, b.length) - start - end <= 2
}

/** 2 if `later` is the same command as `failed`, 1 if it may do the same job another way, or else 0. */
function kinship(failed: Step, later: Step, output: string): number {
  const [before, after] = [operandsOf(failed), operandsOf(later)]
  if (later.looks && !failed.looks) return 0
  const isRerun = later.program === failed.program && (before[0] === undefined || after.includes(before[0]))
  const isWrapped =
    later.args.includes(failed.program) && !SETS_UP.test(lineOf(later).split(failed.program)[0] ?? '')
  if (isRerun || isWrapped) return 2
  const shared = before.filter((word) => after.includes(word))
  const isFamily =
    later.program === failed.program ||
    FAMILIES.some((family) => family.test(failed.program) && family.test(later.program))
  if (isFamily)
    return Number(shared.length > 0 || BAD_USAGE.test(output) || output.includes(before[0] ?? '\0'))
  const handlesFiles =
    CHANGES_CODE.test(lineOf(later)) || /^(?:git|rm|mv|cp|touch|chmod|mkdir)$/.test(later.program)
  return Number(
    !handlesFiles && shared.length > 0 && (2 * shared.length > before.length || shared.some(isPath)),
  )
}

function isRealChange({ added, removed }: Change, main: Step, output: string): boolean {
  const blamed = removed.filter((word) => output.includes(word))
  const isMistyped = removed.length === 1 && added.length === 1 && isSlip(removed[0] ?? '', added[0] ?? '')
  const isWrongPath =
    MISSING_PATH.test(output) &&
    !added.includes('cd') &&
    removed.some((word) => main.args.includes(word) && isPath(word) && !isOption(word)) &&
    (blamed.some(isPath) || !added.some(isOption))
  if (isMistyped || isWrongPath) return false
  const changed = [...added, ...removed].filter((word) => !NO_CURE.test(word))
  // Failing tests pass when fewer are run. Only their surroundings can teach something.
  if (FAULT_IN_CODE.test(output) && !BAD_SET_UP.test(output) && !BAD_USAGE.test(output))
    return added.some((word) =>
      /^(?:[A-Z_]+=|--runInBand|--test-threads|--no-file-parallelism|nvm$)/.test(word),
    )
  if (changed.some(isOption) || BAD_USAGE.test(output)) return changed.length > 0
  // What is left is another operand, which is another job unless the error was about the first.
  const onlyOperands = removed.length > 0 && removed.every((word) => main.args.includes(word))
  return onlyOperands
    ? blamed.length > 0 || added.includes('cd')
    : changed.length > 0 && !added.some((word) => NO_CURE.test(word))
}

interface Run {
  at: number
  steps: Step[]
  failed: boolean
  /** Whether a file was edited between the failure and this run. */
  afterEdit: boolean
}

function runsAfter(turns: Turn[], failure: number): Run[] {
  const runs: Run[] = []
  let afterEdit = false
  for (let at = failure + 1; runs.length < REACH; at++) {
    const turn = turns[at]
    if (!turn || turn.kind === 'person') break
    if (turn.kind === 'edit') afterEdit = true
    if (turn.kind !== 'run') continue
    const steps = stepsOf(turn.command)
    // After `|| true`, or through a pipe, a command seems to work whatever happens.
    const hidesFailure =
      turn.command.includes('|') && FAULT_IN_CODE.test(errorLine(turn.output).replace(/\b0 \w+/g, ''))
    runs.push({
      at,
      steps,
      failed: turn.failed || hidesFailure || /\|\| *(?:true|:|echo)/.test(turn.command),
      afterEdit,
    })
    if (turn.command.includes('<<') || steps.some((step) => CHANGES_CODE.test(lineOf(step))))
      afterEdit ||= !turn.failed
  }
  return runs
}

function fixOf(turns: Turn[], at: number, command: string, output: string): Finding | undefined {
  const error = errorLine(output)
  if (!error || PASSING_TROUBLE.test(error) || REFUSED_BY_CLIENT.test(output) || command.includes('<<'))
    return undefined
  const steps = stepsOf(command)
  const own = steps.filter(({ program }) => !PREPARING.has(program))
  const main = own.findLast(({ looks }) => !looks) ?? (BAD_USAGE.test(error) ? own[0] : undefined)
  if (!main) return undefined

  const runs = runsAfter(turns, at).filter(({ failed }) => !failed)
  const withKinship = (least: number) => (run: Run) =>
    run.steps.some((step) => kinship(main, step, output) >= least)
  const working = runs.find(withKinship(2)) ?? runs.find(withKinship(1))
  if (!working) return undefined
  const isAboutSetUp = BAD_USAGE.test(output) || BAD_SET_UP.test(output)
  if (working.afterEdit && !isAboutSetUp) return undefined

  const setUp = runs.filter(
    (run) =>
      run.at < working.at &&
      run.steps.some(
        (step) =>
          !step.looks &&
          !CHANGES_CODE.test(lineOf(step)) &&
          (SETS_UP.test(lineOf(step)) ||
            (!working.afterEdit &&
              step.program !== 'cd' &&
              !FAULT_IN_CODE.test(output) &&
              step.program !== main.program)),
      ),
  )
  const change = changeBetween(steps, working.steps)
  const isChanged = change.added.length + change.removed.length > 0
  if (
    isChanged
      ? !isRealChange(change, main, output) && !(isAboutSetUp && setUp.length > 0)
      : setUp.length === 0
  )
    return undefined
  const strength =
    0.6 + (isAboutSetUp ? 0.15 : 0) + (withKinship(2)(working) ? 0.1 : 0) - (working.afterEdit ? 0.2 : 0)
  return {
    kind: 'fix',
    turn: at,
    evidence: [at, ...setUp.slice(-3).map((run) => run.at), working.at],
    strength,
  }
}

export function findFixes(turns: Turn[]): Finding[] {
  const byWorkingRun = new Map<number | undefined, Finding>()
  for (const [at, turn] of turns.entries()) {
    const fix = turn.kind === 'run' && turn.failed && fixOf(turns, at, turn.command, endsOf(turn.output))
    // Several failed attempts at one job are one lesson.
    if (fix && !byWorkingRun.has(fix.evidence.at(-1))) byWorkingRun.set(fix.evidence.at(-1), fix)
  }
  return [...byWorkingRun.values()]
}
