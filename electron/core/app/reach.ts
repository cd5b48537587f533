// How much of the library each command rests on. One that is not named here gets all of it brought up to date.
import type { CommandName } from '#shared/commands/index.ts'
import type { Context } from '#core/foundation/context/context.ts'

export interface Subject {
  uid: string
  /** What it was called before the change. */
  names: string[]
}

/** Of a command that is about a few skills. */
interface Focus {
  /** Set from the start if its plan rests on more than it names. */
  scans: boolean
  /** Those skills, once it has been planned, unless it turned out to reach further. */
  skills?: Subject[] | undefined
}

declare module '#core/foundation/context/context.ts' {
  interface Context {
    focus?: Focus | undefined
  }
}

type AreaOf<Name> = Name extends `${infer First}.${string}` ? First : never
type Area = AreaOf<CommandName>

export const MOST_SUBJECTS = 50

/** Their plans name, with `draft.about` or in a row, each skill that they read. */
const ABOUT_FEW_SKILLS = new Set<CommandName>([
  'skills.rate',
  'skills.annotate',
  'skills.create',
  'skills.remove',
  'targets.switch',
  'log.undo',
  'zones.revise',
  'zones.approve',
  'zones.revert',
  'zones.protect',
  'zones.addPointer',
  'zones.dismissPointer',
  'files.save',
  'files.delete',
  'history.rollback',
  'cards.add',
  'cards.edit',
  'cards.retire',
  'cards.contradict',
  'cards.promote',
  'notes.add',
  'notes.remove',
  'notes.mark',
  'proposals.add',
  'proposals.approve',
  'proposals.reject',
  'skills.promote',
  'sources.detach',
  'risks.dismiss',
  'cards.recover',
  'cards.toCase',
  'releases.create',
  'patrols.set',
  'runnables.trust',
  'runnables.onPrompt',
])

/** Their plans rest on the whole library, but mostly change a few skills. */
const CHANGING_FEW_SKILLS = new Set<CommandName>([
  'skills.add',
  'commandLine.addSkill',
  'tests.addTester',
  'lessons.addSkill',
  'trash.restore',
  'sources.attach',
  'updates.apply',
])

/** Commands, and whole areas of them, that show no score, uniqueness or variant, and store nothing that goes by them. */
const UNRANKED = new Set<CommandName | Area>([
  'checks',
  'commandLine',
  'embeddings',
  'files',
  'health',
  'history',
  'lessons',
  'lint',
  'log',
  'news',
  'optimize',
  'patrols',
  'ready',
  'releases',
  'review',
  'runnables',
  'secrets',
  'sources',
  'storage',
  'sync',
  'takeover',
  'tests',
  'trash',
  'trials',
  'agents.load',
  'cards.count',
  'cards.list',
  'cards.show',
  'connections.disconnect',
  'graph.impact',
  'learning.dismiss',
  'learning.find',
  'learning.keep',
  'learning.list',
  'presets.create',
  'presets.delete',
  'presets.edit',
  'projects.add',
  'projects.remove',
  'skills.add',
  'skills.adopt',
  'skills.eject',
  'skills.export',
  'skills.inspectSource',
  'skills.rename',
  'targets.unapply',
  'tools.add',
  'tools.allowRead',
  'tools.remove',
])

/** These choose no Top N. They only ask whether one has a skill already. */
const SWITCHING = new Set<CommandName>(['targets.switch', 'skills.add'])

interface Naming {
  id?: unknown
  ids?: unknown[]
  to?: unknown
  top?: unknown
  operation?: number
  before?: CommandName
}

function isAboutFewSkills(name: CommandName, { to }: Naming): boolean {
  // A reset leaves it to the presets, and a Top N goes by the whole ranking.
  return ABOUT_FEW_SKILLS.has(name) && !(name === 'targets.switch' && to === 'reset')
}

function needsStandings(ctx: Context, name: CommandName, input: Naming): boolean {
  if (name === 'app.scan') return input.before === undefined || needsStandings(ctx, input.before, {})
  if (name === 'presets.edit' && input.top) return true
  if (name === 'targets.apply')
    return ctx.db.get('SELECT 1 FROM sm_presets WHERE top IS NOT NULL') !== undefined
  return !isAboutFewSkills(name, input) && !UNRANKED.has(name) && !UNRANKED.has(name.split('.')[0] as Area)
}

export const deferralOf = (ctx: Context, name: CommandName, input: object): Context['deferral'] =>
  needsStandings(ctx, name, input) ? undefined : { endsIfRanked: !SWITCHING.has(name), hasRanked: false }

const SIZE_OF_UNDONE = `SELECT change_count AS size FROM sm_operations
  WHERE state = 'done' AND undoes IS NULL AND id <= coalesce(@operation, id) ORDER BY id DESC`

export function focusOf({ db }: Context, name: CommandName, input: object): Context['focus'] {
  if (CHANGING_FEW_SKILLS.has(name)) return { scans: true }
  if (!isAboutFewSkills(name, input)) return undefined
  const { id, ids = [id], operation = null } = input as Naming
  // A large plan takes longer than a scan, and might have to be made twice.
  const undone = name === 'log.undo' ? db.get<{ size: number }>(SIZE_OF_UNDONE, { operation }) : undefined
  if ((undone?.size ?? ids.length) > MOST_SUBJECTS) return undefined
  // What is only a skill's name here may be the very id of one that has not been seen yet.
  const isExact = (typed: unknown): boolean =>
    typeof typed !== 'string' || db.get('SELECT 1 FROM sm_skills WHERE id = ?', typed) !== undefined
  return { scans: !ids.every(isExact) }
}
