// How much of the library each command rests on. One that is not named here gets all of it brought up to date.
import type { CommandName } from '#shared/commands/index.ts'
import type { Context } from '#core/foundation/context/context.ts'

export interface Subject {
  uid: string
  /** What it was called before the change. */
  names: string[]
}

declare module '#core/foundation/context/context.ts' {
  interface Context {
    /** Set if the command is about a few skills. `skills` are those, once it has been planned without a scan. */
    focus?: { skills?: Subject[] | undefined } | undefined
  }
}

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
])

/** These go by no uniqueness or variant, or else rescore by themselves where they do. */
const UNRANKED = new Set<CommandName>([
  'app.scan',
  'skills.add',
  'embeddings.choose',
  'embeddings.fill',
  'files.read',
  'history.list',
  'history.diff',
  'history.principles',
  'releases.list',
  'agents.load',
  'log.list',
])

/** These go by the ranking only through a Top N. */
const LINKING = new Set<CommandName>(['presets.create', 'targets.apply', 'targets.unapply'])

interface Naming {
  id?: unknown
  ids?: unknown[]
  to?: unknown
  operation?: number
}

function isAboutFewSkills(name: CommandName, { to }: Naming): boolean {
  // A reset leaves it to the presets, and a Top N goes by the whole ranking.
  return ABOUT_FEW_SKILLS.has(name) && !(name === 'targets.switch' && to === 'reset')
}

export function needsStandings({ db }: Context, name: CommandName, input: object): boolean {
  if (LINKING.has(name)) return db.get('SELECT 1 FROM sm_presets WHERE top IS NOT NULL') !== undefined
  return !isAboutFewSkills(name, input) && !UNRANKED.has(name)
}

const SIZE_OF_UNDONE = `SELECT change_count AS size FROM sm_operations
  WHERE state = 'done' AND undoes IS NULL AND id <= coalesce(@operation, id) ORDER BY id DESC`

export function focusOf({ db }: Context, name: CommandName, input: object): Context['focus'] {
  if (!isAboutFewSkills(name, input)) return undefined
  const { id, ids = [id], operation = null } = input as Naming
  // A large plan takes longer than a scan, and might have to be made twice.
  const undone = name === 'log.undo' ? db.get<{ size: number }>(SIZE_OF_UNDONE, { operation }) : undefined
  if ((undone?.size ?? ids.length) > MOST_SUBJECTS) return undefined
  // What is only a skill's name here may be the very id of one that has not been seen yet.
  const isExact = (typed: unknown): boolean =>
    typeof typed !== 'string' || db.get('SELECT 1 FROM sm_skills WHERE id = ?', typed) !== undefined
  return ids.every(isExact) ? {} : undefined
}
