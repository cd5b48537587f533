import { existsSync } from 'node:fs'
import { basename, dirname, join, matchesGlob, sep } from 'node:path'
import { peekFolder } from '#core/foundation/disk/locate.ts'
import { commandsIn, isResolved, type ShellCommand } from '#core/foundation/shell/commands.ts'
import { editsItsOperands, filesWrittenBy, operandsOf } from '#core/foundation/shell/writes.ts'
import { absolutePath, type Place } from '#core/foundation/transcripts/skill-files.ts'

/** Something that an agent is about to do, and that may change a protected SKILL.md. */
export type Attempt =
  /** `remove` takes the path away, with all that is below it. */
  | { kind: 'write' | 'remove'; path: string }
  /** One of our commands that only a person may run. `skill` is set for `revise` and `rename`. */
  | { kind: 'approve'; command: string; skill?: string }

/** Our commands that need a person: always, with one of these subcommands, or with one of these options. */
const PERSONS_COMMANDS =
  'revise rename approve dismiss update sync revert rollback release undo unprotect remove eject disconnect trust serve'.split(
    ' ',
  )
const PERSONS_SUBCOMMANDS = [
  'trial start',
  'trial promote',
  'storage clean',
  'storage dismiss',
  'embeddings download',
  'embeddings remove',
  'secrets allow',
  'notes mark',
  'learn keep',
  'learn dismiss',
  'misses save',
]
const PERSONS_OPTIONS: [commands: string[], option: RegExp][] = [
  // A folder that is registered in place is never held for its risks.
  [['add'], /^(?:(?:--on-clash=)?replace|--link)$/],
  [['check', 'lint', 'optimize', 'patrol', 'test', 'tidy'], /^(?:-y+|--yes)$/],
  [['compare'], /^--(?:keep|merge)\b/],
  [['run', 'ask', 'ready'], /^--confirm$/],
]
const RUNNERS = new Set('pnpx npm pnpm yarn node'.split(' '))
const OUR_PROGRAM = /^(?:skills-manager(?:\.cjs|-agent|@.*)?|skillsmgr)$/
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm
const MAX_PIPELINE = 6
const MAX_GLOB_DEPTH = 3
const MAX_GLOB_MATCHES = 500

export const writesOf = (files: string[], place: Place): Attempt[] =>
  files.flatMap((file) => absolutePath(file.trim(), place) ?? []).map((path) => ({ kind: 'write', path }))

export function attemptsInPatch(patch: string, place: Place): Attempt[] {
  const files = [...patch.matchAll(PATCHED_FILE)].map(([, file = '']) => file)
  return writesOf(files, place)
}

/** Node's own glob does not enter links, and our skills are links. */
function expand(pattern: string): string[] {
  if (isResolved(pattern) || existsSync(pattern)) return [pattern]
  const name = basename(pattern)
  return expand(dirname(pattern)).flatMap((folder) => {
    if (isResolved(name)) return [join(folder, name)]
    const children = peekFolder(folder).filter((child) => matchesGlob(child.name, name))
    return children.slice(0, MAX_GLOB_MATCHES).map((child) => join(folder, child.name))
  })
}

/** The paths that a word stands for. An unknown variable could be any name. */
function pathsOf(word: string, place: Place): string[] {
  const typed = isResolved(word) ? word : word.replaceAll(/\$\([^()]*\)|\$\{?\w*\}?|\*\*/g, '*')
  const pattern = absolutePath(typed, place)
  // A path that starts with an unknown variable could be anywhere, and is not taken to be here.
  if (pattern === undefined || word.startsWith('$')) return []
  if (isResolved(word)) return [pattern]
  const depth = pattern.split(sep).filter((part) => !isResolved(part)).length
  // Expanding takes time, so it goes deep only where skills may be.
  return depth <= (/skills/i.test(pattern) ? MAX_GLOB_DEPTH : 1) ? expand(pattern) : []
}

function ourCommandIn({ program, args }: ShellCommand): Attempt[] {
  const run = args.findIndex((arg) => !/^(?:-y|--yes|--|exec|dlx)$/.test(arg))
  const start = RUNNERS.has(program) && OUR_PROGRAM.test(basename(args[run] ?? '')) ? run + 1 : 0
  if (start === 0 && !OUR_PROGRAM.test(program)) return []
  const ownArgs = args.slice(start)
  const [command = '', operand] = operandsOf(ownArgs)
  const changesNothing =
    args.some(
      (arg, index) => ['--dry-run', '--help', '-h'].includes(arg) && args[index - 1] !== '--reason',
    ) ||
    (command === 'update' && args.includes('--check')) ||
    (command === 'sync' && args.includes('--status'))
  const needsPerson =
    PERSONS_COMMANDS.includes(command) ||
    PERSONS_SUBCOMMANDS.includes(`${command} ${operand}`) ||
    PERSONS_OPTIONS.some(
      ([commands, option]) => commands.includes(command) && ownArgs.some((arg) => option.test(arg)),
    )
  if (changesNothing || !needsPerson) return []
  const skill = ['revise', 'rename'].includes(command) ? operand : undefined
  return [{ kind: 'approve', command: `skills-manager ${command}`, skill }]
}

const runsEditor = (words: string[]): boolean => words.some((word) => editsItsOperands(basename(word), words))

/** True if `find` would list a SKILL.md. If it filters by more than the name, we cannot tell, and say no. */
function findsEntries(args: string[]): boolean {
  const names = args.filter((_, index) => /^-i?name$/.test(args[index - 1] ?? ''))
  const narrowed = args.some(
    (arg, index) =>
      /^(?:-i?path|-i?regex|-empty|-not|!)$/.test(arg) || (arg === '-type' && args[index + 1] === 'd'),
  )
  return (
    !narrowed && (names.length === 0 || names.some((name) => matchesGlob('skill.md', name.toLowerCase())))
  )
}

/** True for a step of a pipeline that would pass the path of a SKILL.md on. */
function passesEntriesOn({ program, args }: ShellCommand): boolean {
  if (program !== 'grep') return /^(?:sort|uniq|head|tail)$/.test(program)
  const [pattern = '', ...files] = operandsOf(args)
  const isInverted = args.some((arg) => /^-[a-z]*v|^--invert/i.test(arg))
  const text = pattern.toLowerCase().replaceAll(/\.\*|[\\^$*]/g, '')
  return !isInverted && files.length === 0 && '/skill.md'.includes(text)
}

/** The SKILL.md files that a command lists for an editing program, its own or the `xargs` after it. */
function listedForEditing({ program, args }: ShellCommand, next: ShellCommand | undefined): string[] {
  const piped = next?.program === 'xargs' && runsEditor(next.args)
  const below = (roots: string[]): string[] =>
    roots.flatMap((root) => ['', '*', '*/*'].map((level) => join(root, level, 'SKILL.md')))
  const searched = operandsOf(args).slice(1)
  if (program === 'grep' || program === 'rg') return piped ? [...searched, ...below(searched)] : []
  if (program !== 'find') return piped ? operandsOf(args) : []

  const runs = args.slice(args.findIndex((arg) => arg.startsWith('-exec')) + 1 || args.length)
  if (!(piped || args.includes('-delete') || runsEditor(runs)) || !findsEntries(args)) return []
  const start = args.findIndex((arg) => !/^-[HLP]$/.test(arg))
  const end = args.findIndex((arg, index) => index >= start && /^[-(]/.test(arg))
  const roots = args.slice(start, end < 0 ? undefined : end)
  return below(roots.length > 0 ? roots : ['.'])
}

export function attemptsInScript(script: string, start: Place): Attempt[] {
  const commands = commandsIn(script, start)
  return commands.flatMap((command, index) => {
    const { program, args, inline, place } = command
    const operands = operandsOf(args)
    const next = commands.slice(index + 1, index + MAX_PIPELINE).find((each) => !passesEntriesOn(each))
    const written = [...filesWrittenBy(command), ...listedForEditing(command, next)]
    // Copying a folder over a skill writes its SKILL.md, if the source has one.
    const sources = /^(?:cp|rsync)$/.test(program) ? operands.slice(0, -1) : []
    for (const source of sources.filter((each) =>
      pathsOf(each.replace(/\*$/, ''), place).some((path) => existsSync(join(path, 'SKILL.md'))),
    )) {
      const intoFolder =
        /\/[.*]$/.test(source) || (program === 'rsync' && source.endsWith('/')) || args.includes('-T')
      written.push(join(operands.at(-1) ?? '', intoFolder ? '' : basename(source), 'SKILL.md'))
    }
    const removed = program === 'mv' ? operands.slice(0, -1) : /^(?:rm|unlink)$/.test(program) ? operands : []
    const editsDatabase =
      program === 'sqlite3' &&
      /skills-manager\.db/.test(inline) &&
      /\b(?:update|insert|delete|replace|drop)\b/i.test(inline)
    return [
      ...written.flatMap((word) => pathsOf(word, place)).map((path): Attempt => ({ kind: 'write', path })),
      ...removed.flatMap((word) => pathsOf(word, place)).map((path): Attempt => ({ kind: 'remove', path })),
      ...(program === 'apply_patch' ? attemptsInPatch(inline, place) : []),
      ...(editsDatabase ? [{ kind: 'approve', command: 'sqlite3' } as const] : []),
      ...ourCommandIn(command),
    ]
  })
}
