// A fix is a command that failed and then worked because it was run differently, or after a set-up step.
import { basename } from 'node:path'
import type { Turn } from '#core/foundation/transcripts/turn.ts'
import { type Change, changeBetween, type Step, stepsOf } from './command-change.ts'
import { endsOf, errorLine } from './error-line.ts'
import type { Finding } from './lesson.ts'

/** How many commands after a failure may hold its fix. */
const REACH = 12
const SET_UP_STEPS = 3

const PASSING_TROUBLE =
  /timed? ?out|ETIMEDOUT|ECONNRESET|EAI_AGAIN|connection reset|temporar|try again|rate.?limit|too many requests|(?:unexpected|early) EOF|\b50[234]\b|could not resolve host|index\.lock|could not get lock|fetch first|non-fast-forward|超时|稍后/i
/** A refusal by the client or the person, or work that was done already. */
const TEACHES_NOTHING =
  /file exists|already exists|cannot remove.*no such|nothing (?:added )?to commit|user (?:doesn't want|rejected|denied)|requires approval|interrupted by user|tool_use_error/i
const FAILED_CHECK = /assert|\d+ (?:\w+ )?failed|\bFAILED\b|vulnerabilit/
const FAULT_IN_CODE =
  /[Aa]ssert|expected.*(?:got|received|but|to )|\d+ (?:\w+ )?(?:failed|failing|problems?|errors?)\b|\bFAIL(?:ED)?\b|(?:Syntax|Type|Name|Index|Key|Value|Reference|Attribute)Error|panicked|error TS\d|would reformat|CONFLICT|merge failed/
const BAD_USAGE =
  /(?:invalid|illegal|unknown|unrecognized|unsupported|unexpected) (?:option|flag|argument|command|switch|primary|file extension|url type)|usage:|command not found|: not found|not recognized|missing script|no rule to make|is not a \S+ command|no such (?:option|command)|未找到命令|不是内部或外部命令/i
const BAD_SET_UP =
  /no module named|cannot find (?:module|package)|not (?:set|installed|running|supported)|ECONNREFUSED|connection refused|permission denied|out of memory|environment variable|already in use|cannot connect/i
const MISSING_PATH =
  /no such file|ENOENT|does not exist|cannot (?:open|access|find|stat)|can't open|not found|did not match|no tests? (?:found|ran)|不存在|找不到|没有那个文件/i

/** Steps that set the scene for another. */
const PREPARING = new Set(['', 'cd', 'pushd', 'export', 'source', '.', 'set', 'unset', 'nvm'])
const SETS_UP =
  /(?:^|[ :])(?:install|i|ci|add|sync|up|start|generate|codegen|build|rebuild|migrate|prepare|init|login|activate|use|use-context|config|set|update|upgrade|tidy|download|fetch|restore|clean|prune|create|createdb|enable|chmod|chown|mkdir|export|source|unset|ssh-add|ulimit)(?:[ :]|$)/
const CHANGES_CODE =
  /^(?:g?sed|perl|patch|apply_patch|prettier|black|gofmt|git (?:stash|checkout|restore|reset|apply|add|commit))\b| (?:--fix|--write|fmt|format|fix)(?: |$)(?!--check)/
const SKIPS_THE_CHECK =
  /^(?:--no-verify|--fix|--write|--abort|--update-?snapshots?|--passWithNoTests|--exit-zero|-DskipTests|--(?:ignore|deselect|skip|exclude)(?:=.*)?)$/i
const ONLY_PRINTS = /^(?:--|--verbose|--debug|--quiet|--silent|-v+|-q|--tb=.*|--reporter=.*)$/
const CHANGES_SURROUNDINGS = /^(?:[A-Z_]+=|--runInBand|--test-threads|--no-file-parallelism|(?:nvm|source)$)/
const NAMES_A_MIRROR = /proxy|mirror|registry|index-url|^-i$/i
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

const changesCode = (step: Step): boolean => CHANGES_CODE.test(lineOf(step))

/** Whether two words differ only by a slip of the fingers. `python` and `python3` differ by more. */
function isSlip(a: string, b: string, output: string): boolean {
  const letters = (word: string) => word.replaceAll(/[\d.]/g, '')
  if (letters(a) === letters(b) || Math.min(a.length, b.length) < 3) return false
  if (!output.includes(a) && !isPath(a) && !MISSING_PATH.test(output)) return false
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
  if ((later.looks && !failed.looks) || (changesCode(later) && !changesCode(failed))) return 0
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
  const handlesFiles = /^(?:git|rm|mv|cp|touch|chmod|mkdir)$/.test(later.program)
  return Number(
    !handlesFiles && shared.length > 0 && (2 * shared.length > before.length || shared.some(isPath)),
  )
}

const isAboutSetUp = (output: string): boolean => BAD_USAGE.test(output) || BAD_SET_UP.test(output)
const isFaultInCode = (output: string): boolean => FAULT_IN_CODE.test(output) && !isAboutSetUp(output)

function isRealChange(change: Change, main: Step, output: string): boolean {
  const { added, removed } = change
  if (removed.length === 1 && added.length === 1 && isSlip(removed[0] ?? '', added[0] ?? '', output))
    return false
  if (added.some((word) => SKIPS_THE_CHECK.test(word))) return false
  // Failing tests pass when fewer are run. Only their surroundings can teach something.
  if (isFaultInCode(output)) return added.some((word) => CHANGES_SURROUNDINGS.test(word))
  if (PASSING_TROUBLE.test(errorLine(output))) return added.some((word) => NAMES_A_MIRROR.test(word))
  if (added.includes('cd')) return !removed.includes('cd') || !/\bcd: /.test(output)

  const changed = [...added, ...removed].filter((word) => !ONLY_PRINTS.test(word))
  const dropped = removed.filter((word) => !isOption(word) && main.args.includes(word))
  const isBlamed = dropped.some((word) => output.includes(word))
  const hasNewOption = changed.some(isOption)
  if (BAD_USAGE.test(output)) return changed.length > 0
  const isWrongName = MISSING_PATH.test(output) && dropped.length > 0 && (isBlamed || !hasNewOption)
  if (isWrongName) return false
  // Another operand is another job, unless the error was about the first.
  const isOtherJob = !hasNewOption && dropped.length > 0 && dropped.length === removed.length && !isBlamed
  return changed.length > 0 && !isOtherJob
}

interface Run {
  at: number
  steps: Step[]
  /** Whether a file was edited between the failure and this run. */
  afterEdit: boolean
  /** Whether the person spoke in between. */
  afterPerson: boolean
}

/** After `|| true`, or through a pipe, a command seems to work whatever happens. */
function hidesFailure(command: string, output: string): boolean {
  if (!command.includes('|')) return false
  const error = errorLine(output).replaceAll(/\b0 \w+/g, '')
  return /\|\| *(?:true|:|echo)/.test(command) || FAULT_IN_CODE.test(error) || isAboutSetUp(error)
}

/** The commands that worked after a failure, until the person speaks for the second time. */
function successesAfter(turns: Turn[], failure: number, parse: typeof stepsOf): Run[] {
  const runs: Run[] = []
  let [afterEdit, afterPerson] = [false, false]
  for (let at = failure + 1, seen = 0; seen < REACH; at++) {
    const turn = turns[at]
    if (!turn || (turn.kind === 'person' && afterPerson)) break
    if (turn.kind === 'person') afterPerson = true
    if (turn.kind === 'edit') afterEdit = true
    if (turn.kind !== 'run') continue
    seen++
    if (turn.failed || hidesFailure(turn.command, turn.output)) continue
    const steps = parse(turn.command)
    afterEdit ||= turn.command.includes('<<')
    runs.push({ at, steps, afterEdit, afterPerson })
    afterEdit ||= steps.some(changesCode)
  }
  return runs
}

function fixOf(turns: Turn[], at: number, parse: typeof stepsOf): Finding | undefined {
  const turn = turns[at]
  if (turn?.kind !== 'run' || !turn.failed || turn.command.includes('<<')) return undefined
  const output = endsOf(turn.output)
  const error = errorLine(output)
  if (!error || TEACHES_NOTHING.test(error)) return undefined
  const steps = parse(turn.command)
  const own = steps.filter(({ program }) => !PREPARING.has(program))
  const main = own.findLast(({ looks }) => !looks) ?? (BAD_USAGE.test(error) ? own[0] : undefined)
  if (!main) return undefined

  const runs = successesAfter(turns, at, parse)
  const firstWith = (least: number, afterPerson: boolean) =>
    runs.find(
      (run) =>
        run.afterPerson === afterPerson && run.steps.some((step) => kinship(main, step, output) >= least),
    )
  const otherWay = firstWith(1, false)
  // The person may have set another task, so from then on only the same command counts.
  const rerun = firstWith(2, false) ?? (otherWay ? undefined : firstWith(2, true))
  const working = rerun ?? otherWay
  if (!working || (working.afterEdit && !isAboutSetUp(output))) return undefined

  const isSetUp = (step: Step) =>
    !step.looks &&
    !changesCode(step) &&
    (SETS_UP.test(lineOf(step)) ||
      (isAboutSetUp(output) && !working.afterEdit && step.program !== main.program))
  const mayNeedSetUp = !PASSING_TROUBLE.test(error) && !FAILED_CHECK.test(error)
  const setUp = runs.filter((run) => mayNeedSetUp && run.at < working.at && run.steps.some(isSetUp))
  const change = changeBetween(steps, working.steps)
  const isSame = [...change.added, ...change.removed].every((word) => ONLY_PRINTS.test(word))
  const wasSetUp = setUp.length > 0 && (isSame || isAboutSetUp(output))
  if (!wasSetUp && !isRealChange(change, main, output)) return undefined

  return {
    kind: 'fix',
    turn: at,
    evidence: [at, ...setUp.slice(-SET_UP_STEPS).map((run) => run.at), working.at],
    strength: 0.6 + (isAboutSetUp(output) ? 0.15 : 0) + (rerun ? 0.1 : 0) - (working.afterEdit ? 0.2 : 0),
  }
}

export function findFixes(turns: Turn[]): Finding[] {
  const parsed = new Map<string, Step[]>()
  const parse = (command: string): Step[] => {
    const steps = parsed.get(command) ?? stepsOf(command)
    parsed.set(command, steps)
    return steps
  }
  const byWorkingRun = new Map<number | undefined, Finding>()
  for (const at of turns.keys()) {
    const fix = fixOf(turns, at, parse)
    // Several failed attempts at one job are one lesson.
    if (fix && !byWorkingRun.has(fix.evidence.at(-1))) byWorkingRun.set(fix.evidence.at(-1), fix)
  }
  return [...byWorkingRun.values()]
}
