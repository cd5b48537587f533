import { basename, join } from 'node:path'
import { Job } from '#core/foundation/base/job.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { TrialRow } from '#core/foundation/db/rows.ts'
import { Draft } from '#core/kernel/journal/draft.ts'
import type { Lifecycle } from '#core/kernel/operations/lifecycle.ts'
import { nameBehindAlias } from '#core/kernel/reading/global-aliases.ts'
import { mirrorCopies } from '#core/kernel/reading/mirror-copies.ts'
import { rescanFound } from '#core/kernel/reading/found.ts'
import { noteOwnChange, forgetOwnChange } from '#core/kernel/reading/news.ts'
import { leavePathsToHeir, rememberPath } from '#core/kernel/reading/reading.ts'
import { candidateFolder } from '#core/services/candidates/running.ts'
import { markStandings } from '#core/kernel/records/outdated-standings.ts'
import { rescoreUse } from '#core/services/ranking/rescore.ts'
import { readTranscripts } from '#core/services/usage/ingest.ts'
import { NOT_A_CORRECTION } from '#core/services/usage/troubles.ts'
import { changesIdentity, followFocused, noteOwnListings, planCaughtUp, skillsToRescore } from './focus.ts'
import { guardOriginalHome } from './guard-original-home.ts'
import { guardSharedLibrary, rememberUploadConsent } from './guest.ts'
import { followProjects, mentionWorktrees } from '#core/features/targets/worktrees.ts'
import { isCardIndex, isCardStep } from './undo/derived.ts'

/** How long a card that was just saved waits for its counts. A scan does the rest. */
const COUNTING_MS = 200

/** Agents name a skill by the path of our link, so uses must be traced from there. */
function rememberPlacedPaths(draft: Draft): void {
  for (const change of draft.rows) {
    if (change.table === 'sm_skills' && change.kind === 'put')
      leavePathsToHeir(draft.ctx, String(change.key.uid))
    if (change.table === 'sm_trials' && change.kind === 'put') {
      const trial = change.values as TrialRow
      rememberPath(draft.ctx, candidateFolder(draft.ctx.paths, trial), trial.skill_uid)
    }
    if (change.table !== 'sm_placements' || change.kind !== 'put') continue
    const { dir, name, skill_uid } = change.values
    rememberPath(draft.ctx, join(String(dir), String(name)), String(skill_uid))
  }
}

/** Making and removing our own links, which is most of the work there is, uncovers no skill and hides none. */
function changesWhatIsFound({ steps, rows, touched }: Draft): boolean {
  const tables = new Set<string>(rows.map(({ table }) => table))
  if (
    touched.size > 0 ||
    ['sm_skills', 'sm_replaced', 'sm_tools', 'sm_projects'].some((table) => tables.has(table))
  )
    return true
  const placements = rows.filter(({ table }) => table === 'sm_placements').length
  const ownLinks = steps.filter(({ kind }) => kind === 'link' || kind === 'unlink').length
  return ownLinks !== placements || steps.some(({ kind }) => kind === 'move')
}

async function followFound(ctx: Context, draft: Draft): Promise<number> {
  const found = changesWhatIsFound(draft) ? (await rescanFound(ctx)).changedSkills : 0
  forgetOwnChange(ctx)
  noteOwnListings(ctx, draft)
  return found
}

/** Cards count neither towards uniqueness nor as a difference between variants. */
function changesTexts({ steps, rows, touched }: Draft): boolean {
  const files = steps.filter(({ kind }) => kind !== 'mkdir' && kind !== 'rmdir')
  const onlyCards = files.length > 0 && files.every((step) => isCardStep(step) || isCardIndex(step.path))
  return rows.some(changesIdentity) || (touched.size > 0 && !onlyCards)
}

async function refreshDerived(draft: Draft, readNewUses: boolean): Promise<void> {
  // The operation has happened, so it is too late to cancel.
  const settling = { ...draft.ctx, job: new Job() }
  const tables = new Set(draft.rows.map(({ table }) => table))
  const mayOutdateCopies = draft.touched.size > 0 && mirrorCopies(settling).size > 0
  if (tables.has('sm_placements') || mayOutdateCopies) followProjects(settling, draft)
  if (tables.has('sm_pins') || (tables.has('sm_placements') && settling.db.get('SELECT 1 FROM sm_pins')))
    await (await import('#core/features/project-file/versions.ts')).readPinnedVersions(settling)
  const subjects = draft.ctx.focus?.skills
  const found = subjects ? await followFocused(settling, draft, subjects) : await followFound(settling, draft)
  const mayConcernAny =
    found > 0 ||
    readNewUses ||
    draft.rows.some(
      ({ table, key }) => table === 'sm_settled' && String(key.key).startsWith(NOT_A_CORRECTION),
    )
  if (mayConcernAny || draft.touched.size > 0 || tables.has('sm_skills') || tables.has('sm_ratings'))
    await rescoreUse(settling, mayConcernAny ? undefined : skillsToRescore(draft, subjects))
  if (draft.steps.some(isCardStep) && draft.ctx.db.get('SELECT 1 FROM sm_read_loads')) {
    const { countProblems } = await import('#core/features/learning/count-problems.ts')
    await countProblems(settling, performance.now() + COUNTING_MS, new Set(draft.touched.keys()))
  }
}

/** Most libraries have no trial, and need not load what follows one. */
async function followAnyTrials(draft: Draft): Promise<void> {
  const hasTrial =
    draft.rows.some(({ table }) => table === 'sm_trials') ||
    draft.ctx.db.get("SELECT 1 FROM sm_trials WHERE state = 'running'")
  if (hasTrial) (await import('#core/features/trials/follow.ts')).followTrials(draft)
}

async function followAnyCommands(draft: Draft): Promise<void> {
  const mayConcern =
    (draft.touched.size > 0 ||
      draft.rows.some(({ table }) => ['sm_hidden', 'sm_skills', 'sm_placements'].includes(table))) &&
    draft.ctx.db.get("SELECT 1 FROM sm_hidden WHERE how = 'unlinked'")
  if (mayConcern) (await import('#core/features/targets/follow-commands.ts')).followSkillCommands(draft)
  if (draft.touched.size > 0 && draft.ctx.db.get("SELECT 1 FROM sm_hidden WHERE how = 'off'"))
    (await import('#core/features/targets/follow-commands.ts')).followNewNames(draft)
}

async function followAnyPins(draft: Draft): Promise<void> {
  const hasPin =
    draft.rows.some(({ table }) => table === 'sm_pins') || draft.ctx.db.get('SELECT 1 FROM sm_pins')
  // An undo may bring back the alias or the pointer of a pin that has gone since.
  const linksAlias = draft.steps.some(({ kind, path }) => kind === 'link' && nameBehindAlias(basename(path)))
  const restoresSwitch = draft.undoes !== null && draft.rows.some(({ table }) => table === 'sm_settled')
  if ((hasPin || linksAlias || restoresSwitch) && !draft.isEmpty)
    (await import('#core/features/targets/make-way.ts')).makeWayForPins(draft)
}

export const lifecycle: Lifecycle = {
  planCaughtUp,
  afterRelink: followAnyTrials,
  afterPlan: async (draft) => {
    if (draft.touched.size > 0) (await import('#core/features/targets/follow-copies.ts')).followCopies(draft)
    await followAnyTrials(draft)
    await followAnyCommands(draft)
    await followAnyPins(draft)
    if (draft.rows.some(({ table }) => table === 'sm_placements')) mentionWorktrees(draft)
    guardSharedLibrary(draft)
    guardOriginalHome(draft)
  },
  beforeApply: async ({ ctx, rows }) => {
    // A use is traced through a link when it is read, so it must be read before that link leads elsewhere.
    const repoints = rows.some(({ table }) =>
      ['sm_trials', 'sm_trial_projects', 'sm_replaced'].includes(table),
    )
    return repoints && (await readTranscripts(ctx)).newUses > 0
  },
  atCommit: (draft) => {
    rememberUploadConsent(draft)
    rememberPlacedPaths(draft)
    if (!draft.ctx.focus?.skills && changesWhatIsFound(draft)) noteOwnChange(draft.ctx)
    if (changesTexts(draft)) markStandings(draft.ctx, 'outdated')
  },
  afterCommit: refreshDerived,
  loadUndoRules: async (ctx) => (await import('./undo/rebuild.ts')).undoRules(ctx),
}
