import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { fold } from '#shared/fold.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type PresetRow, type SkillRow } from '#core/foundation/db/rows.ts'
import { newUid } from '#core/foundation/db/uid.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { setProtected } from '#core/kernel/records/skill-rows.ts'
import { isHeld } from '#core/kernel/skills/skills.ts'
import { Layout } from '#core/features/targets/layout.ts'
import { allPresets, findPreset, Resolver } from '#core/features/targets/resolve-presets.ts'
import type { RemoteLibrary } from './format.ts'
import { readConnection, syncedPresets, syncedSkills, type Share } from './state.ts'

export const canSync = (skill: SkillRow): boolean => isManaged(skill.kind) && !skill.missing && !skill.project

/** The uids of the skills that both this library and the remote have. */
const uidsOnRemote = (ctx: Context, remote: string): string[] =>
  syncedSkills(ctx, remote).flatMap(({ base, skill_uid }) => (base && skill_uid) || [])

/** The skills and presets that the user has chosen to share. */
export class Sharing {
  readonly presets: PresetRow[]
  /** Earlier versions shared everything by default. Until the user chooses, only what the remote already has is shared. */
  readonly isUnchosen: boolean
  readonly isEverything: boolean
  /** Private skills that a skill on the remote refers to. A teammate can write such a reference, so it shares nothing. */
  readonly privateSiblings: Set<string>
  readonly #presetUids: Set<string>
  readonly #members: Set<string>

  constructor(ctx: Context, remote: string, share: Share) {
    const all = share !== null && 'all' in share
    this.isEverything = all && share.chosen === true
    this.isUnchosen = all && !this.isEverything
    const chosen = share && 'uids' in share ? share.uids : []
    this.#presetUids = new Set(
      this.isUnchosen ? syncedPresets(ctx, remote).map(({ preset_uid }) => preset_uid) : chosen,
    )
    this.presets = allPresets(ctx).filter(({ uid }) => this.coversPreset(uid))

    // A removed skill stays listed in its presets, so its removal is shared too.
    // A Top N shares nothing, because usage decides it and a teammate can raise it.
    const listed = all ? [] : this.presets.flatMap(({ members }) => parseList(members))
    const onRemote = uidsOnRemote(ctx, remote)
    const resolver = new Resolver(new Layout(ctx))
    const reached = new Set(resolver.withSiblings(listed))
    const unpushed = [...new Set(listed).difference(new Set(onRemote))]
    this.privateSiblings = reached.difference(
      new Set([...onRemote, ...resolver.withSiblings(unpushed, onRemote)]),
    )
    this.#members = this.isUnchosen ? new Set(onRemote) : reached.difference(this.privateSiblings)
  }

  coversPreset(uid: string): boolean {
    return this.isEverything || this.#presetUids.has(uid)
  }

  covers(uid: string): boolean {
    return this.isEverything || this.#members.has(uid)
  }

  /** True if the skill is shared by name, rather than with everything else. */
  lists(uid: string): boolean {
    return this.#members.has(uid)
  }

  pushes(skill: SkillRow): boolean {
    return this.covers(skill.uid) && canSync(skill) && !isHeld(skill)
  }
}

/** Warns that removing a shared skill also removes it from the remote. */
export function noticeSharedRemoval(draft: Draft, skills: SkillRow[]): void {
  const connection = readConnection(draft.ctx)
  if (!connection) return
  const { url, remote, share } = connection
  const sharing = new Sharing(draft.ctx, remote, share)
  const pushed = new Set(uidsOnRemote(draft.ctx, remote))
  for (const { uid, id } of skills)
    if (pushed.has(uid) && sharing.covers(uid))
      draft.notice('notice.removesShared', { skill: id, remote: withoutCredentials(url) })
}

const UNPROTECTED_BY_CHOICE = `SELECT 1 FROM sm_operations
  WHERE state = 'done' AND undoes IS NULL AND summary ->> 'code' = 'op.unprotect' AND instr(subjects, ?)`

/** A new skill is unprotected while it is a private draft. Sharing it protects its SKILL.md, as it is for teammates. */
export function protectShared(draft: Draft, skill: SkillRow): void {
  if (!skill.mutable || skill.kind !== 'library' || draft.ctx.db.get(UNPROTECTED_BY_CHOICE, skill.uid)) return
  draft.about(skill)
  setProtected(draft, skill, true)
  draft.notice('notice.syncProtected', { skill: skill.id })
}

function uidOfPreset(draft: Draft, remote: string, library: RemoteLibrary, name: string): string {
  const own = findPreset(draft.ctx, name)
  if (own?.top) draft.notice('notice.syncTopStays', { preset: name })
  if (own) return own.uid
  const [id] = library.presets.entries().find(([, theirs]) => fold(theirs.name) === fold(name)) ?? []
  const row = syncedPresets(draft.ctx, remote).find((each) => fold(each.name) === fold(id ?? name))
  if (!row && !id) throw new Refusal('error.noSuchPreset', { preset: name })
  return row?.preset_uid ?? newUid()
}

/**
 * What to share from now on. `before` is the earlier choice for the same remote. `named` has the presets that were
 * just named, by uid. One that has not arrived yet will get that uid.
 */
export function chooseShare(
  draft: Draft,
  { remote, library }: { remote: string; library: RemoteLibrary },
  given: ParsedInput<'sync.run'>['share'],
  before: Share,
): { share: Share; named: Map<string, string> } {
  if (!given) return { share: before, named: new Map() }
  if ('all' in given) return { share: { all: true, chosen: true }, named: new Map() }
  const named = new Map(given.presets.map((name) => [uidOfPreset(draft, remote, library, name), name]))
  return { share: named.size > 0 ? { uids: [...named.keys()] } : null, named }
}

export function isWider(share: Share, before: Share): boolean {
  if (share === null || share === before || (before && 'all' in before && before.chosen)) return false
  const shared = before && 'uids' in before ? before.uids : []
  return 'all' in share || share.uids.some((uid) => !shared.includes(uid))
}
