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
import { Following } from './following.ts'
import type { RemoteLibrary } from './format.ts'
import {
  CONNECTION,
  readConnection,
  syncedPresets,
  syncedSkills,
  type Choices,
  type Share,
  type SyncedSkill,
} from './state.ts'

export const canSync = (skill: SkillRow): boolean => isManaged(skill.kind) && !skill.missing && !skill.project

/** The uids of the skills that both this library and the remote have. */
const uidsOnRemote = (ctx: Context, remote: string, test = (_row: SyncedSkill) => true): string[] =>
  syncedSkills(ctx, remote).flatMap((row) => (row.base && test(row) && row.skill_uid) || [])

/**
 * A removed skill stays listed in its presets, so its removal is shared too.
 * A Top N shares nothing, because usage decides it and a teammate can raise it.
 */
export const listedIn = (presets: PresetRow[]): Set<string> =>
  new Set(presets.flatMap(({ members }) => parseList(members)))

/** The skills and presets that the user has chosen to share. */
export class Sharing {
  readonly presets: PresetRow[]
  /** Earlier versions shared everything by default. Until the user chooses, only what the remote already has is shared. */
  readonly isUnchosen: boolean
  readonly isEverything: boolean
  /** Private skills that a skill on the remote refers to. A teammate can write such a reference, so it shares nothing. */
  readonly privateSiblings: Set<string>
  /** True if naming a preset again shares skills that only a teammate had listed or referred to. */
  readonly isWidened: boolean
  /** Skills that only a teammate has put in a shared preset. */
  readonly #listedByOthers: Set<string>
  readonly #presetUids: Set<string>
  readonly #members: Set<string>
  readonly #resolver: Resolver

  /** `agreed` has the uids of the presets whose skills the user is now agreeing to share, whoever listed them. */
  constructor(ctx: Context, remote: string, share: Share, agreed: string[] = []) {
    const all = share !== null && 'all' in share
    this.isEverything = all && share.chosen === true
    this.isUnchosen = all && !this.isEverything
    const { uids = [], choices } = share && 'uids' in share ? share : {}
    this.#presetUids = new Set(
      this.isUnchosen ? syncedPresets(ctx, remote).map(({ preset_uid }) => preset_uid) : uids,
    )
    this.presets = allPresets(ctx).filter(({ uid }) => this.coversPreset(uid))
    this.#resolver = new Resolver(new Layout(ctx))

    const onRemote = new Set(uidsOnRemote(ctx, remote))
    const listed = listedIn(all ? [] : this.presets)
    const reached = this.#withSiblings(listed)
    const named = listedIn(this.presets.filter(({ uid }) => !choices || agreed.includes(uid)))
    const addedHere = listed.difference(new Set(choices && [...choices.shared, ...choices.unshared]))
    const own = addedHere.union(new Set(choices?.shared))
    const namedOnRemote = this.#withSiblings(named).intersection(onRemote)
    this.isWidened = choices !== undefined && !namedOnRemote.isSubsetOf(own)
    const chosen = new Set([
      ...own,
      ...namedOnRemote,
      // Only a skill that the remote has not seen takes others along, because no teammate wrote its references.
      ...this.#withSiblings(addedHere.union(named).difference(onRemote), [...onRemote]),
    ])
    // A skill that was accepted in Review joins its presets only at the next sync.
    const offered = new Set(this.presets.length === uids.length ? choices?.offered : [])
    const accepted = syncedSkills(ctx, remote).flatMap(
      (row) => (offered.has(row.name) && row.skill_uid) || [],
    )
    this.#members = this.isUnchosen ? onRemote : reached.intersection(chosen).union(new Set(accepted))
    this.#listedByOthers = listed.difference(this.#members)
    this.privateSiblings = reached.difference(this.#members).difference(listed).difference(onRemote)
  }

  #withSiblings(uids: Set<string>, off: string[] = []): Set<string> {
    return new Set(this.#resolver.withSiblings([...uids], off))
  }

  /** What to remember of `presets`, as a sync leaves them. The skills in `gained` count as chosen. */
  choicesAfter(presets: PresetRow[], gained: string[], offered: string[]): Choices {
    const listed = listedIn(presets.filter(({ uid }) => this.coversPreset(uid)))
    const shared = this.#withSiblings(listed).intersection(this.#members.union(new Set(gained)))
    return { shared: [...shared].sort(), unshared: [...listed.difference(shared)].sort(), offered }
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

  whyNotPushed(uid: string) {
    if (this.covers(uid)) return 'notice.syncHeld'
    return this.#listedByOthers.has(uid) ? 'notice.syncListedByOthers' : 'notice.syncNotShared'
  }

  pushes(skill: SkillRow): boolean {
    return this.covers(skill.uid) && canSync(skill) && !isHeld(skill)
  }
}

/** Warns that removing a shared skill also removes it from the remote. */
export function noticeSharedRemoval(draft: Draft, skills: SkillRow[]): void {
  const connection = readConnection(draft.ctx)
  if (!connection) return
  const { url, remote, share, follow } = connection
  const [sharing, following] = [new Sharing(draft.ctx, remote, share), new Following(follow)]
  const pushed = new Set(uidsOnRemote(draft.ctx, remote, ({ name }) => !following.followsReleases(name)))
  for (const { uid, id } of skills)
    if (pushed.has(uid) && sharing.covers(uid))
      draft.notice('notice.removesShared', { skill: id, remote: withoutCredentials(url) })
}

/** Adding a skill to a shared preset is the user's choice to share it, even if a teammate listed it first. */
export function shareAdded(draft: Draft, preset: PresetRow, uids: string[]): void {
  const share = readConnection(draft.ctx)?.share
  if (!share || !('uids' in share) || !share.choices || !share.uids.includes(preset.uid)) return
  const unshared = share.choices.unshared.filter((uid) => !uids.includes(uid))
  draft.update('sm_sync', CONNECTION, {
    share: JSON.stringify({ ...share, choices: { ...share.choices, unshared } }),
  })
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
  if (named.size === 0) return { share: null, named }
  const { uids = [], choices } = before && 'uids' in before ? before : {}
  const offered = uids.every((uid) => named.has(uid)) ? (choices?.offered ?? []) : []
  return { share: { uids: [...named.keys()], ...(choices && { choices: { ...choices, offered } }) }, named }
}

/** The uids of the presets that `share` adds to what was shared before. */
export function addedPresets(share: Share, before: Share): string[] {
  const shared = before && 'uids' in before ? before.uids : []
  return share && 'uids' in share ? share.uids.filter((uid) => !shared.includes(uid)) : []
}

export function isWider(share: Share, before: Share): boolean {
  if (share === null || share === before || (before && 'all' in before && before.chosen)) return false
  return 'all' in share || addedPresets(share, before).length > 0
}
