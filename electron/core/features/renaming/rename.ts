import { basename } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { isManaged } from '#shared/model/skill.ts'
import { assertPerson } from '#core/foundation/clients/caller.ts'
import { SKILL_RULES } from '#core/foundation/clients/skill-rules.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { selectSkills } from '#core/foundation/db/select-skills.ts'
import { isWritable } from '#core/foundation/disk/locate.ts'
import { portableName } from '#core/foundation/disk/portable.ts'
import { shortList } from '#core/foundation/disk/text.ts'
import { readFrontMatter } from '#core/foundation/skill-text/front-matter.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { refreshSkill } from '#core/kernel/reading/reading.ts'
import {
  assertPresent,
  entryPathOf,
  protectionOf,
  requireManaged,
  skillByUid,
} from '#core/kernel/skills/skills.ts'
import { namesOf } from '#core/services/graph/names.ts'
import { References } from '#core/services/graph/references.ts'
import { isValidName } from '#core/features/lint/fields.ts'
import { snapshotText } from '#core/features/merging/card-list.ts'
import { acceptTree, changesEntry, currentTree } from '#core/features/merging/write-tree.ts'
import { editTexts } from '#core/features/naming/edit-tree.ts'
import { mayRefer, withOwnName } from '#core/features/naming/local-names.ts'
import { withReferencesRenamed, type NameChange } from '#core/features/naming/references.ts'
import { carryTrust } from '#core/features/runnable/trust/carry.ts'
import { moveSkill } from './move.ts'

const LONGEST_NAME = 64
const MOST_NAMED = 50

export const isWellFormed = (name: string): boolean =>
  isValidName(name) && name.length <= LONGEST_NAME && portableName(name) === name

function assertUsable(name: string): void {
  if (!isWellFormed(name)) throw new Refusal('rename.badName', { name, limit: LONGEST_NAME })
  for (const { client, reservedNames } of SKILL_RULES)
    if (reservedNames?.includes(name)) throw new Refusal('lint.nameReserved', { client, name })
}

/** `doubtful` gathers the lines that are left as they are. */
function withReferences(
  { ctx }: Draft,
  skill: SkillRow,
  tree: Tree,
  change: NameChange,
  isOwn: boolean,
  doubtful: string[] = [],
): Tree {
  return editTexts(ctx.snapshots, tree, mayRefer, (before, path) => {
    const edited = withReferencesRenamed(before, path, change, isOwn)
    if (edited.doubtful.length > 0) doubtful.push(`${skill.id}/${path}:${edited.doubtful.join(',')}`)
    return edited.text
  })
}

/** Returns whether it changes a protected SKILL.md. */
function write(draft: Draft, skill: SkillRow, current: Tree, tree: Tree, name?: string): boolean {
  // What a change means for other skills is the subject of this whole plan.
  const said = draft.notices.length
  const changes = acceptTree(draft, skill, current, tree)
  draft.notices.length = said
  carryTrust(draft, skill, changes, name ? { name } : {})
  const isProtected = !skill.mutable && changesEntry(changes, tree)
  if (isProtected) draft.consent('consent.revise', { skill: skill.id })
  return isProtected
}

/** The other skills that refer to it, and whether each may as well mean a namesake. */
function referrersOf({ ctx }: Draft, skill: SkillRow): { other: SkillRow; isAmbiguous: boolean }[] {
  const references = new References(ctx)
  const names = new Set(namesOf(skill))
  const known = new Set(references.to(skill).map(({ from }) => from.uid))
  const folder = basename(skill.path)
  return selectSkills(ctx.db, ['uid', 'kind', 'missing', 'siblings'])
    .filter(({ uid, missing }) => uid !== skill.uid && !missing)
    .filter(
      ({ uid, kind, siblings }) =>
        known.has(uid) || (isManaged(kind) && parseList(siblings).includes(folder)),
    )
    .flatMap(({ uid }) => skillByUid(ctx, uid) ?? [])
    .map((other) => ({
      other,
      isAmbiguous: [other, ...references.from(other).map(({ to }) => to)].some(
        (each) => each.uid !== skill.uid && namesOf(each).some((name) => names.has(name)),
      ),
    }))
}

/** Returns the uids of the skills that it edits. */
export async function renameReferences(
  draft: Draft,
  skill: SkillRow,
  change: NameChange,
  skipped = new Set<string | null>(),
): Promise<string[]> {
  const { ctx } = draft
  const edited: string[] = []
  const notOurs: string[] = []
  const doubtful: string[] = []
  for (const { other: row, isAmbiguous } of referrersOf(draft, skill)) {
    if (skipped.has(row.uid)) continue
    if (!isManaged(row.kind) || !isWritable(row.path)) {
      notOurs.push(row.id)
      continue
    }
    const other = await refreshSkill(ctx, row)
    if (isAmbiguous || protectionOf(other) === 'changed') {
      draft.notice(isAmbiguous ? 'rename.ambiguous' : 'rename.waitsInReview', { skill: other.id })
      continue
    }
    const current = currentTree(ctx, other)
    const tree = withReferences(draft, other, current, change, false, doubtful)
    if (tree.every((entry, index) => entry === current[index])) continue
    // The guard lets an agent rename a mutable skill, and does not see these.
    if (write(draft, other, current, tree)) assertPerson(ctx)
    edited.push(other.uid)
  }
  if (doubtful.length > 0) draft.notice('rename.doubtful', { places: shortList(doubtful, MOST_NAMED) })
  if (notOurs.length > 0)
    draft.notice('rename.notOurs', { name: skill.link_name, skills: notOurs.join(', ') })
  return edited
}

export async function planRename(draft: Draft, input: ParsedInput<'skills.rename'>): Promise<void> {
  const { ctx } = draft
  const name = input.name.trim().normalize()
  assertUsable(name)
  const skill = assertPresent(await refreshSkill(ctx, requireManaged(ctx, input.id)))
  draft.summary = message('op.rename', { skill: skill.id, name })
  if ([skill.id, skill.link_name, skill.name].every((each) => each === name)) return
  if (protectionOf(skill) === 'changed') throw new Refusal('error.reviewFirst', { skill: skill.id })

  const change = { from: namesOf(skill), to: name }
  const current = currentTree(ctx, skill)
  const referring = withReferences(draft, skill, current, change, true)
  const tree = withOwnName(ctx, skill, referring, name)
  const text = snapshotText(ctx.snapshots, entryFileIn(tree))
  if (text === null || readFrontMatter(text).fields.get('name') !== name)
    throw new Refusal('rename.unwritable', { path: entryPathOf(skill) })
  write(draft, skill, current, tree, name)
  const referrers = await renameReferences(draft, skill, change)
  moveSkill(draft, skill, name, referrers)
  draft.consent('consent.rename', { skill: skill.link_name, name })
}
