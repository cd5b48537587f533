import { basename } from 'node:path'
import { fold } from '#shared/fold.ts'
import { isManaged } from '#shared/model/skill.ts'
import { isFetched } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { selectSkills } from '#core/foundation/db/select-skills.ts'
import { hashOfCopy } from '#core/foundation/trees/copy.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'
import { keptBytes } from '#core/foundation/trees/tree.ts'
import { everHadContent } from '#core/kernel/history/iterations.ts'
import { repositoryKey, originOf } from '#core/kernel/skills/origin.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { copyOf, folderHashOf, type Candidate, type Source } from '#core/features/sources/candidates.ts'
import { installedFiles } from '#core/features/sources/upstream.ts'
import { allRenames } from '#core/kernel/skills/former-names.ts'

interface Namesake {
  id: string
  row?: SkillRow
  holds: (candidate: Candidate, treeHash: () => string) => boolean
}

export function lazyHash(candidate: Candidate): () => string {
  let hash: string | undefined
  return () => (hash ??= hashOfCopy(copyOf(candidate)))
}

function cameFrom(skill: SkillRow, { kind, ref, url }: Source, path: string): boolean {
  const origin = isFetched(kind) ? originOf(skill) : undefined
  return origin?.path === path && origin.ref === ref && repositoryKey(origin.url) === repositoryKey(url)
}

/** A SKILL.md that we generate differs between releases, so only the source's own files say which skill it is. */
function hasSameOwnFiles(ctx: Context, skill: SkillRow, candidate: Candidate): boolean {
  const origin = candidate.generated && originOf(skill)
  const bytes = origin && keptBytes(ctx.snapshots, entryFileIn(installedFiles(ctx, skill, origin)))
  return !!bytes && everHadContent(ctx, skill.uid, folderHashOf({ ...candidate, bytes }))
}

const LISTED = ['uid', 'id', 'kind', 'link_name', 'path', 'source_url'] as const
export type Listed = Pick<SkillRow, (typeof LISTED)[number]>

/** Every skill, with as much as adding needs of those that are not namesakes. */
export const listLibrary = (ctx: Context): readonly Listed[] => selectSkills(ctx.db, LISTED)

/** Its whole row is read only if a candidate has its name. */
class InLibrary implements Namesake {
  readonly id: string
  readonly #uid: string
  readonly #ctx: Context
  readonly #source: Source

  constructor(ctx: Context, { uid, id }: Listed, source: Source) {
    this.id = id
    this.#uid = uid
    this.#ctx = ctx
    this.#source = source
  }

  get row(): SkillRow | undefined {
    return skillByUid(this.#ctx, this.#uid)
  }

  /** Adding a source again brings nothing new, even if either side has changed since: that is for an update. */
  holds(candidate: Candidate, treeHash: () => string): boolean {
    const [ctx, row] = [this.#ctx, this.row]
    if (!row || row.missing) return false
    return (
      row.path === candidate.realPath ||
      cameFrom(row, this.#source, candidate.path) ||
      everHadContent(ctx, row.uid, treeHash()) ||
      // Other installers leave behind what a skill needs from around it.
      everHadContent(ctx, row.uid, folderHashOf(candidate)) ||
      hasSameOwnFiles(ctx, row, candidate)
    )
  }
}

/** The library's skills by name, and those that a plan has added so far. */
export class Namesakes {
  readonly #byName = new Map<string, Namesake[]>()
  /** A source still has a renamed skill under its old name. */
  readonly #byFormerName = new Map<string, Namesake[]>()

  constructor(ctx: Context, skills: readonly Listed[], source: Source) {
    const renames = Map.groupBy(allRenames(ctx), ({ skill_uid }) => skill_uid)
    for (const skill of skills.filter(({ kind }) => isManaged(kind))) {
      const namesake = new InLibrary(ctx, skill, source)
      this.add(skill.link_name, namesake)
      for (const name of (renames.get(skill.uid) ?? []).map(({ link_name }) => fold(link_name)))
        this.#byFormerName.set(name, [...(this.#byFormerName.get(name) ?? []), namesake])
    }
  }

  add(name: string, namesake: Namesake): void {
    this.#byName.set(fold(name), [...(this.#byName.get(fold(name)) ?? []), namesake])
  }

  /** Those with its name, as clients load it or as its author spelt it. */
  #rivals({ name, id = name }: Candidate): Namesake[] {
    return [...new Set([name, id].flatMap((each) => this.#byName.get(fold(each)) ?? []))]
  }

  /** Those that may be the candidate under another name: renamed, or installed under its folder's, such as `skill`. */
  #otherwiseNamed({ name, id = name, realPath }: Candidate): Namesake[] {
    const byFolder = this.#byName.get(fold(basename(realPath))) ?? []
    const renamed = [name, id, basename(realPath)].flatMap((each) => this.#byFormerName.get(fold(each)) ?? [])
    return [...new Set([...byFolder, ...renamed])]
  }

  /** Whether `of` may need the candidate's files. */
  mayCompare(candidate: Candidate): boolean {
    return this.#rivals(candidate).length > 0 || this.#otherwiseNamed(candidate).length > 0
  }

  /** `rivals` have the candidate's name, and `twin` is the one that is the same skill. Nothing else is hashed. */
  of(candidate: Candidate): { twin: Namesake | undefined; rivals: Namesake[] } {
    const rivals = this.#rivals(candidate)
    const treeHash = lazyHash(candidate)
    const possible = new Set([...rivals, ...this.#otherwiseNamed(candidate)])
    return { twin: possible.values().find((each) => each.holds(candidate, treeHash)), rivals }
  }
}
