// Someone who follows releases sees the remote's skill as its latest release, with today's cards. That is what is
// merged and recorded as agreed, so the work in progress that they lack is never taken for a change of theirs.
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Followed } from '#shared/model/sources.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { withPathsOf } from '#core/foundation/trees/merge.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { skillByUid } from '#core/kernel/skills/skills.ts'
import { isCardFile } from '#core/features/merging/card-list.ts'
import { oneLine, type Credit } from './credits.ts'
import type { RemoteLibrary, RemoteSkill } from './format.ts'
import { heldOn } from './on-this-disk.ts'
import type { ReleaseSync } from './releases.ts'
import type { Round } from './round.ts'
import { baseOf, placeOf, syncedSkills, type Follow, type SyncedSkill } from './state.ts'

/** The remote's skill as this user receives it. */
export interface Offer extends RemoteSkill {
  /** Set for a skill whose releases are followed. */
  followed?: { place: string; credit: Credit | null }
}

/** Whether the user receives each skill's working state or only its releases. */
export class Following {
  usual: Followed
  /** By the skill's name on the remote. */
  readonly exceptions: Map<string, Followed>

  constructor(stored: Follow | null | undefined) {
    this.usual = stored?.usual ?? 'working'
    this.exceptions = new Map(stored?.skills)
  }

  followsReleases(name: string): boolean {
    return (this.exceptions.get(name) ?? this.usual) === 'releases'
  }

  /** Whoever brings a skill to the remote works on it. */
  startsHere(name: string): void {
    if (this.usual === 'releases') this.exceptions.set(name, 'working')
    else this.exceptions.delete(name)
  }

  get stored(): string | null {
    if (this.usual === 'working' && this.exceptions.size === 0) return null
    return JSON.stringify({ usual: this.usual, skills: [...this.exceptions] } satisfies Follow)
  }
}

/** A skill that has not arrived yet can be named too. */
function nameOnRemote({ ctx }: Draft, remote: string, library: RemoteLibrary, id: string): string {
  const name =
    syncedSkills(ctx, remote).find((row) => skillByUid(ctx, row.skill_uid ?? '')?.id === id)?.name ??
    library.skills.entries().find(([, theirs]) => theirs.id === id)?.[0]
  if (!name) throw new Refusal('error.syncNotOnRemote', { skill: id })
  return name
}

export function chooseFollowing(
  draft: Draft,
  { remote, library }: Pick<Round, 'remote' | 'library'>,
  given: ParsedInput<'sync.run'>['follow'],
  before: Follow | null | undefined,
): Following {
  const following = new Following(before)
  if (!given) return following
  const [{ what, ids }, was] = [given, following.stored]
  if (!ids) following.usual = what === 'default' ? 'working' : what
  for (const name of (ids ?? []).map((id) => nameOnRemote(draft, remote, library, id)))
    if (what === 'default') following.exceptions.delete(name)
    else following.exceptions.set(name, what)
  if (following.stored !== was)
    draft.notice(`notice.syncFollow.${ids ? what : following.usual}`, {
      what: ids?.join(', ') ?? message('sync.remoteSkills'),
    })
  return following
}

/** `undefined` for a followed skill that has no release, and of which this library has nothing yet. */
export async function offerOf(
  { draft: { ctx }, library, following }: Round,
  row: SyncedSkill,
  working: RemoteSkill,
  releases: ReleaseSync,
): Promise<Offer | undefined> {
  if (!following.followsReleases(row.name)) return working
  const withCards = (files: Tree) => heldOn(library.disk, withPathsOf(files, working.stored, isCardFile))
  const latest = await releases.latest()
  if (!latest) {
    const base = baseOf(ctx, row)
    const followed = { place: JSON.stringify(placeOf(row)), credit: null }
    return base ? { ...working, ...withCards(base), followed } : undefined
  }
  const { name, tag, notes, author, files, place } = latest
  const credit = { author, reason: clip(oneLine(notes ? `${tag}: ${notes}` : tag), 2000) }
  return {
    ...withCards(files),
    meta: { ...working.meta, name },
    id: name === working.meta.name ? working.id : name,
    followed: { place: JSON.stringify(place), credit },
  }
}
