import type { SkillRow } from '#core/foundation/db/rows.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import { changedEntries } from '#core/foundation/trees/diff.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import { isKeptWhole, loadManifest, storeManifest, survivingAt } from '#core/kernel/history/iterations.ts'
import { CANARIES, releaseOf, type CanaryTrial } from '#core/services/candidates/canary.ts'
import { isCardFile } from '#core/features/merging/card-list.ts'
import {
  receiveRelease,
  releaseRows,
  retagRelease,
  type ReceivedRelease,
  type ReleaseRow,
} from '#core/features/releases/records.ts'
import { compareTags } from '#core/features/releases/versions.ts'
import {
  metaFile,
  readReleases,
  releaseFile,
  releaseFolder,
  type Place,
  type SharedRelease,
} from './format.ts'
import { pushRelease, sharedAuthor } from './outgoing-release.ts'
import type { Round } from './round.ts'

type RemoteRelease = Omit<SharedRelease, 'at'> & { at: number; place: Place }
type Tagged = Pick<ReleaseRow, 'tag' | 'at' | 'author'>

const byVersion = (a: Tagged, b: Tagged): number => compareTags(a.tag, b.tag)

/** `v1.2.0-ann`. It is a pre-release, so it sorts before `v1.2.0` and nobody follows it. */
const suffixed = ({ tag, author }: Tagged): string =>
  `${tag}-${/[a-z\d]{1,20}/.exec(author.toLowerCase())?.[0] ?? 'other'}`

const tagBeside = (release: Tagged, taken: Tagged[]): string =>
  firstFree(suffixed(release), (each) => taken.some(({ tag }) => compareTags(tag, each) === 0))

/** A release stays the same one when its tag gets a suffix. */
const isSameRelease = (a: Tagged, b: Tagged): boolean =>
  a.at === b.at &&
  sharedAuthor(a) === sharedAuthor(b) &&
  (a.tag === b.tag || a.tag.startsWith(suffixed(b)) || b.tag.startsWith(suffixed(a)))

/** Lowest first. `name` is the skill's folder on the remote. */
function releasesThere({ library, history }: Round, name: string): RemoteRelease[] {
  return ((library.skills.has(name) && library.releases.get(name)) || [])
    .flatMap((release) => {
      const path = releaseFolder(name, release.tag)
      // An earlier version removes a skill without its releases, which a later skill of that name must not inherit.
      const commit = history.commitWith(path, metaFile(name))
      return commit ? { ...release, at: Date.parse(release.at), place: { commit, path } } : []
    })
    .sort(byVersion)
}

/** Reads it together with every release that is new here, because someone who joins needs them all. */
async function readWithNewOnes(round: Round, wanted: RemoteRelease): Promise<void> {
  const { draft, remote, library, released } = round
  const known = new Set(draft.ctx.db.all<{ at: number }>('SELECT at FROM sm_releases').map(({ at }) => at))
  const places = [...library.releases.keys()]
    .flatMap((name) => releasesThere(round, name))
    .filter(
      ({ at, place: { path } }) => path === wanted.place.path || (!known.has(at) && !released.has(path)),
    )
    .map(({ place }) => place)
  const trees = await readReleases(draft.ctx, remote, places)
  for (const [index, { path }] of places.entries()) released.set(path, trees[index])
}

/** Plans the part of one skill's releases in one round. A release is never changed or deleted by sync. */
export class ReleaseSync {
  readonly #round: Round
  readonly #name: string
  /** Lowest first. */
  readonly #theirs: RemoteRelease[]
  readonly #files = new Map<RemoteRelease, Tree | undefined>()

  /** `name` is the skill's folder on the remote, and `uid` the skill here, if there is one. */
  constructor(round: Round, name: string, uid: string | null) {
    const { draft } = round
    this.#round = round
    this.#name = name
    this.#theirs = releasesThere(round, name)
    const latest = this.#theirs.findLast(({ tag }) => !tag.includes('-'))
    const known = latest && releaseRows(draft.ctx, uid ?? '').find((row) => isSameRelease(row, latest))?.files
    if (known && round.following.followsReleases(name) && isKeptWhole(draft.ctx, known))
      this.#files.set(latest, loadManifest(draft.ctx, known))
  }

  async #filesOf(release: RemoteRelease): Promise<Tree | undefined> {
    const { draft, released } = this.#round
    if (!this.#files.has(release)) {
      if (!released.has(release.place.path)) await readWithNewOnes(this.#round, release)
      const files = released.get(release.place.path)
      if (!files) draft.notice('notice.syncUnusable', { path: release.place.path })
      this.#files.set(release, files)
    }
    return this.#files.get(release)
  }

  /** The highest that is no pre-release. */
  async latest(): Promise<(RemoteRelease & { files: Tree }) | undefined> {
    for (const release of this.#theirs.toReversed()) {
      const files = !release.tag.includes('-') && (await this.#filesOf(release))
      if (files) return { ...release, files }
    }
    return undefined
  }

  /** The remote's releases that are not among `known`. */
  async fetch(known: Tagged[] = []): Promise<ReceivedRelease[]> {
    const fetched: ReceivedRelease[] = []
    for (const release of this.#theirs) {
      const { tag, notes, author, at } = release
      const files = !known.some((each) => isSameRelease(each, release)) && (await this.#filesOf(release))
      if (files) fetched.push({ tag, notes, author, at, files: storeManifest(this.#round.draft.ctx, files) })
    }
    return fetched
  }

  /** Of two releases with one tag, the one that reached the remote first keeps it. Returns the releases here. */
  async #receive(skill: SkillRow, canaries: CanaryTrial[]): Promise<ReleaseRow[]> {
    const { draft } = this.#round
    const { ctx } = draft
    const own = releaseRows(ctx, skill.uid)
    const received: ReceivedRelease[] = []
    for (const release of await this.fetch(own)) {
      const rival = own.find((each) => byVersion(each, release) === 0)
      if (rival) {
        const changes = changedEntries(survivingAt(ctx, skill, rival.tag), loadManifest(ctx, release.files))
        if (changes.every(({ path }) => isCardFile(path))) continue
        // A canary goes by its tags.
        const isBound = canaries.some((canary) =>
          [releaseOf(canary, 'candidate').tag, releaseOf(canary, 'current').tag].includes(rival.tag),
        )
        const other = tagBeside(isBound ? release : rival, [...own, ...this.#theirs, ...received])
        const { tag, author } = release
        draft.notice('notice.syncReleaseRetagged', { skill: skill.id, tag, author, other })
        if (isBound) release.tag = other
        else own[own.indexOf(rival)] = retagRelease(draft, rival, other)
      }
      receiveRelease(draft, skill.uid, release)
      received.push(release)
    }
    if (received.length === 0) return own
    draft.about(skill)
    draft.notice('notice.syncReleases', { skill: skill.id, tags: received.map(({ tag }) => tag).join(', ') })
    return own
  }

  async exchange(skill: SkillRow): Promise<void> {
    const { draft, library, sharing } = this.#round
    const { ctx } = draft
    const stored = releaseRows(ctx, skill.uid)
    if (stored.length + this.#theirs.length === 0) return
    const canaries = ctx.db.all<CanaryTrial>(`${CANARIES} WHERE skill_uid = ?`, skill.uid)
    const own = await this.#receive(skill, canaries)
    if (!sharing.pushes(skill)) return

    const unproven = canaries.flatMap((each) =>
      each.state === 'promoted' ? [] : releaseOf(each, 'candidate').tag,
    )
    const working = library.skills.get(this.#name)?.files
    let pushed: (Tagged & { files: Tree }) | undefined
    for (const release of own.toSorted(byVersion)) {
      // Other people's releases go back only with a skill that the remote has lost.
      if ((release.files && working) || unproven.includes(release.tag)) continue
      if (this.#theirs.some((each) => isSameRelease(each, release) || byVersion(each, release) === 0))
        continue
      if (library.unusable.has(releaseFile(this.#name, release.tag))) continue
      const earlier = this.#theirs.findLast((each) => byVersion(each, release) < 0)
      const previous =
        earlier && (!pushed || byVersion(pushed, earlier) < 0) ? await this.#filesOf(earlier) : pushed?.files
      const files = pushRelease(this.#round, skill, this.#name, release, previous ?? [])
      if (files) pushed = { ...release, files }
      else if (!ctx.job.isUnattended && this.#theirs.every((each) => byVersion(each, release) < 0))
        draft.notice('notice.syncReleaseStays', { skill: skill.id, tag: release.tag })
    }
  }
}
