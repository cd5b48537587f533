import { join } from 'node:path'
import { fold } from '#shared/fold.ts'
import { message } from '#shared/messages.ts'
import { isManaged } from '#shared/model/skill.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { isInaccessible } from '#core/foundation/disk/locate.ts'
import { clip, shortList } from '#core/foundation/disk/text.ts'
import { isPortableName } from '#core/foundation/disk/portable.ts'
import { firstFree, idAllocator, isFolderName } from '#core/foundation/skill-text/names.ts'
import { changedEntries, isSameTree } from '#core/foundation/trees/diff.ts'
import { withPathsOf } from '#core/foundation/trees/merge.ts'
import { surveyFolder } from '#core/foundation/trees/survey.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import { loadManifest, storeManifest } from '#core/kernel/history/iterations.ts'
import { refreshSkills } from '#core/kernel/reading/reading.ts'
import { annotateSkill } from '#core/kernel/records/skill-rows.ts'
import { allSkills, byUid, isHeld } from '#core/kernel/skills/skills.ts'
import type { Arrival } from '#core/services/risks/look.ts'
import { risksIn, seriousKeys } from '#core/services/risks/scan.ts'
import { isCardFile, withCardList, withoutCardList } from '#core/features/merging/card-list.ts'
import { currentTree, writeTree } from '#core/features/merging/write-tree.ts'
import type { ReceivedRelease } from '#core/features/releases/records.ts'
import { addArrival, askAboutArrivals } from './arrival.ts'
import type { Credit } from './credits.ts'
import { Exchange } from './exchange.ts'
import { offerOf, type Offer } from './following.ts'
import { sharableTags, skillFolder, type RemoteSkill } from './format.ts'
import { heldOn } from './on-this-disk.ts'
import { arrivalFingerprint, hasLocalEdits, removalFingerprint, REMOVED_ONLY_HERE } from './one-sided.ts'
import { pushEdits, pushNew, pushRemoval } from './outgoing.ts'
import { ReleaseSync } from './releases.ts'
import { canRename, newNameOf, renameFingerprint } from './renames.ts'
import { Resting } from './resting.ts'
import { remoteHasCommit, type Round } from './round.ts'
import { canSync, protectShared } from './sharing.ts'
import {
  baseOf,
  mergeSets,
  neverSynced,
  placeOf,
  syncedSkills,
  waitingOf,
  type SyncedSkill,
  type Waiting,
} from './state.ts'
import { isSyncable, LISTED_CHARACTERS, MAX_NAMED_FILES } from './withheld.ts'

/** Plans every skill's part in one round. */
export class SkillSync {
  /** By uid, the remote name of each skill that both sides have once the round is over. */
  readonly names = new Map<string, string>()
  /** The uids of the remote's new skills that this round adds, and the names of those that wait in Review. */
  readonly arrived: string[] = []
  readonly waiting: string[] = []
  readonly #round: Round
  readonly #resting: Resting
  readonly #newcomers: { row: SyncedSkill; theirs: Offer; releases: ReleaseSync }[] = []

  constructor(round: Round) {
    this.#round = round
    this.#resting = new Resting(round)
  }

  #credit(row: SyncedSkill, theirs: Offer | undefined, paths: string[]): Credit | null {
    if (theirs?.followed?.credit && !paths.every(isCardFile)) return theirs.followed.credit
    const onRemote = paths.map((path) => `${skillFolder(row.name)}/${path}`)
    return this.#round.history.creditFor(onRemote, row.revision)
  }

  /** The stored value is kept while the remote's files are unchanged, so that commits to other skills do not alter it. */
  #waiting(
    row: SyncedSkill,
    theirs: Offer | undefined,
    paths: string[],
    releases?: ReceivedRelease[],
  ): string | null {
    const { draft, revision } = this.#round
    const was = waitingOf(row)
    const place = theirs?.followed?.place ?? null
    const isKnown =
      was &&
      was.meta?.name === theirs?.meta.name &&
      (was.place ?? null) === place &&
      isSameTree(was.theirs ? loadManifest(draft.ctx, was.theirs) : [], theirs?.files ?? [])
    if (isKnown && remoteHasCommit(this.#round, was.revision)) return row.waiting
    const key = theirs ? storeManifest(draft.ctx, theirs.files) : null
    const credit = this.#credit(row, theirs, paths)
    const about = { meta: theirs?.meta ?? null, id: theirs?.id, ...(releases && { releases }) }
    return JSON.stringify({ theirs: key, revision, credit, place, ...about } satisfies Waiting)
  }

  /** The remote's skill, with its files spelled as they are here. */
  #spelledAs(theirs: Offer, base: Tree | null, own: () => { path: string }[]): Offer {
    const { disk } = this.#round.library
    return disk.ignoresCase
      ? {
          ...theirs,
          ...heldOn(
            disk,
            theirs.stored,
            own().map(({ path }) => path),
            base ?? [],
          ),
        }
      : theirs
  }

  #mentionLeftOut(skill: string, { leftOut }: RemoteSkill): void {
    if (leftOut.length > 0)
      this.#round.draft.notice('notice.syncUnportableThere', {
        skill,
        files: shortList(leftOut, MAX_NAMED_FILES),
      })
  }

  /** Returns true if the files are the same here, there and at the last sync. */
  #exchange(row: SyncedSkill, skill: SkillRow, offer: Offer, working: RemoteSkill): boolean {
    const { draft, revision, sharing } = this.#round
    const { ctx } = draft
    const last = baseOf(ctx, row)
    const spelled = (each: Offer): Offer =>
      this.#spelledAs(each, last, () => surveyFolder(skill.path).entries)
    const theirs = spelled(offer)
    this.#mentionLeftOut(skill.id, theirs)
    const exchange = new Exchange(ctx, skill, { base: last, proposed: theirs.files }, row.declined)
    const { current, mine, merged, conflicts, syncsNow } = exchange
    const waitingPaths = exchange.open.filter((path) => !syncsNow(path))
    const newName = exchange.base && newNameOf(ctx, skill, theirs.meta, exchange.accepted)
    const refusedName = parseList(row.declined).filter(
      (each) => newName && each === renameFingerprint(newName),
    )
    const name = newName && refusedName.length === 0 && canRename(draft, skill, newName) && newName
    const waiting = exchange.waits || name ? this.#waiting(row, theirs, waitingPaths) : null
    const files = conflicts.map(({ path }) => path).join(', ')
    if (files)
      draft.failures.push(
        message(exchange.base ? 'error.syncConflict' : 'error.syncNamesake', { skill: skill.id, files }),
      )
    else if (exchange.removals.length > 0)
      draft.notice('notice.syncRemovalWaits', { skill: skill.id, files: exchange.removals.join(', ') })
    else if (name) draft.notice('notice.syncRenameWaits', { skill: skill.id, name })
    else if (waiting) draft.notice('notice.syncWaits', { skill: skill.id })
    if (exchange.declined.length > 0)
      draft.notice('notice.syncDeclined', { skill: skill.id, files: exchange.declined.join(', ') })
    // Two skills that only share a name are not merged until a person accepts that.
    if (waiting && !exchange.base) {
      draft.put('sm_synced_skills', { ...row, waiting })
      return false
    }
    protectShared(draft, skill)
    for (const path of exchange.unknown.slice(0, MAX_NAMED_FILES)) {
      const params = { path: `${skill.id}/${path}` }
      if (isInaccessible(join(skill.path, path))) draft.notice('notice.syncUnreadable', params)
      else if (sharing.pushes(skill)) draft.notice('notice.syncLocalFile', params)
    }

    const received = withPathsOf(mine, merged, syncsNow)
    if (!isSameTree(mine, received)) {
      const wanted = withCardList(ctx.snapshots, received, current)
      writeTree(draft, skill, current, wanted, `${skill.id}/`)
      const credit = this.#credit(row, theirs, exchange.open.filter(syncsNow))
      if (credit) draft.credits.set(skill.uid, credit)
    }
    const tags = mergeSets(parseList(row.tags), parseList(skill.tags), theirs.meta.tags)
    if (JSON.stringify(tags) !== skill.tags) draft.about(skill)
    annotateSkill(draft, skill, { tags: JSON.stringify(tags) })

    const base = withPathsOf(exchange.base ?? [], exchange.theirs, syncsNow)
    const declined = exchange.fingerprintsOf(exchange.declined, refusedName)
    // While a change waits or is rejected, the files that are agreed are still where they were.
    const placeBefore = theirs.followed ? JSON.stringify(placeOf(row)) : row.place
    const place = waiting || exchange.declined.length > 0 ? placeBefore : (theirs.followed?.place ?? null)
    const moved =
      !exchange.base ||
      !isSameTree(exchange.base, base) ||
      waiting !== row.waiting ||
      declined !== row.declined ||
      place !== row.place
    const agreed = {
      ...row,
      ...(moved && { base: storeManifest(ctx, base), revision }),
      tags: JSON.stringify(theirs.meta.tags),
      waiting,
      declined,
      place,
    }
    draft.put('sm_synced_skills', agreed)
    this.names.set(skill.uid, row.name)
    const outgoing = withPathsOf(exchange.theirs, merged, syncsNow)
    const edits = changedEntries(exchange.theirs, outgoing).filter(
      ({ after }) => !after || isSyncable(after, merged),
    )
    if (!sharing.pushes(skill)) {
      if (edits.length > 0) draft.notice(sharing.whyNotPushed(skill.uid), { skill: skill.id })
    } else if (theirs.followed) {
      const there = spelled(working)
      const cards = withPathsOf(there.files, outgoing, isCardFile)
      pushEdits(this.#round, skill, agreed, there, cards, sharableTags(tags))
      if (edits.some(({ path }) => !isCardFile(path)))
        draft.notice('notice.syncFollowsReleases', { skill: skill.id })
    } else pushEdits(this.#round, skill, agreed, theirs, outgoing, sharableTags(tags))
    return exchange.isLevel
  }

  #removedThere(row: SyncedSkill, skill: SkillRow): void {
    const { draft } = this.#round
    if (parseList(row.declined).includes(removalFingerprint(skill))) return
    draft.put('sm_synced_skills', { ...row, waiting: this.#waiting(row, undefined, [skill.entry_file]) })
    if (hasLocalEdits(draft.ctx, row, skill))
      draft.failures.push(message('error.syncRemovedThere', { skill: skill.id }))
    else draft.notice('notice.syncDeletionWaits', { skill: skill.id })
  }

  #onlyThere(row: SyncedSkill, theirs: Offer, releases: ReleaseSync): void {
    const { draft, sharing, isJoining } = this.#round
    const base = baseOf(draft.ctx, row)
    if (parseList(row.declined).includes(arrivalFingerprint(theirs.files)))
      return draft.put('sm_synced_skills', { ...row, waiting: null })
    // What was removed while not syncing was not meant for the team.
    if (!base || !row.skill_uid || isJoining) return void this.#newcomers.push({ row, theirs, releases })

    const files = withoutCardList(draft.ctx.snapshots, this.#spelledAs(theirs, base, () => base).files)
    const edited = changedEntries(base, files).map(({ path }) => path)
    // Someone who follows releases has not seen the work that a removal would take from the others.
    const isShared =
      !theirs.followed &&
      sharing.covers(row.skill_uid) &&
      !parseList(row.declined).includes(REMOVED_ONLY_HERE)
    const kept = {
      ...row,
      waiting: isShared && edited.length > 0 ? this.#waiting(row, theirs, edited) : null,
      declined: isShared ? row.declined : JSON.stringify([REMOVED_ONLY_HERE]),
    }
    draft.put('sm_synced_skills', kept)
    if (kept.waiting) draft.failures.push(message('error.syncRemovedHere', { skill: row.name }))
    else if (isShared) pushRemoval(this.#round, kept)
  }

  /** The local skill to pair with the remote's skill of the same name: one that is shared, or is identical. */
  #namesake(row: SyncedSkill, theirs: RemoteSkill, unpaired: Set<SkillRow>): SkillRow | undefined {
    const { draft, sharing } = this.#round
    const isNamesake = ({ id, link_name }: SkillRow): boolean =>
      id === theirs.id || (id === row.name && link_name === theirs.meta.name)
    const skill = row.declined === '[]' ? unpaired.values().find(isNamesake) : undefined
    if (!skill || sharing.pushes(skill)) return skill
    // Until the user has chosen, whatever is paired is shared.
    return !sharing.isUnchosen && isSameTree(currentTree(draft.ctx, skill), theirs.files) ? skill : undefined
  }

  /** A skill that the remote has. Returns false if it has no release, and the user takes nothing else. */
  async #planOffered(
    row: SyncedSkill,
    skill: SkillRow | undefined,
    working: RemoteSkill,
    unpaired: Set<SkillRow>,
  ) {
    const releases = new ReleaseSync(this.#round, row.name, row.skill_uid)
    const theirs = await offerOf(this.#round, row, working, releases)
    const own = skill ?? this.#namesake(row, theirs ?? working, unpaired)
    if (own) unpaired.delete(own)
    if (!theirs) {
      if (row.waiting) this.#round.draft.put('sm_synced_skills', { ...row, waiting: null })
    } else if (own) {
      const paired = skill ? row : { ...neverSynced(row.remote, row.name), skill_uid: own.uid }
      const offers = theirs === working ? [working] : [working, theirs]
      if (this.#resting.skips(paired, own, offers, () => this.#exchange(paired, own, theirs, working))) {
        protectShared(this.#round.draft, own)
        this.names.set(own.uid, row.name)
      }
      if (this.names.has(own.uid)) await releases.exchange(own)
    } else this.#onlyThere(row, theirs, releases)
    return theirs !== undefined
  }

  /** The stored rows. One whose commit the remote has lost gets no base, so that the merge deletes nothing. */
  #rows(): Map<string, SyncedSkill> {
    const { draft, remote, library } = this.#round
    const stored = syncedSkills(draft.ctx, remote)
    const isStale = (row: SyncedSkill): boolean =>
      row.base !== null && !remoteHasCommit(this.#round, row.revision)
    if (stored.some(isStale)) draft.notice('notice.syncRewritten', { url: remote })
    const rows = new Map(library.skills.keys().map((name) => [name, neverSynced(remote, name)]))
    for (const row of stored)
      rows.set(row.name, isStale(row) ? { ...neverSynced(remote, row.name), skill_uid: row.skill_uid } : row)
    return rows
  }

  async plan(): Promise<void> {
    const { draft, library, sharing, following } = this.#round
    const { ctx } = draft
    const rows = this.#rows()
    const paired = new Map(rows.values().map((row) => [row.skill_uid, row]))
    const managed = allSkills(ctx).filter(({ kind }) => isManaged(kind))
    const ids = new Set([...rows.keys(), ...library.skills.values().map(({ id }) => id)])
    const concerned = managed.filter(({ uid, id }) => paired.has(uid) || ids.has(id) || sharing.covers(uid))
    const moving = concerned.filter((skill) => {
      const row = paired.get(skill.uid)
      const working = row && library.skills.get(row.name)
      return !working || !this.#resting.has(row, skill, [working])
    })
    const skills = byUid([...concerned, ...(await refreshSkills(ctx, moving))])
    const unpaired = new Set(skills.values().filter((skill) => canSync(skill) && !paired.has(skill.uid)))
    const unreleased: string[] = []

    for (const [index, row] of [...rows.values()].entries()) {
      await ctx.job.step('skills', index, rows.size)
      const [skill, working] = [skills.get(row.skill_uid ?? ''), library.skills.get(row.name)]
      if (library.unusable.has(skillFolder(row.name)) || (skill && !canSync(skill))) continue
      if (skill && isInaccessible(skill.path)) {
        draft.notice('notice.syncUnreadable', { path: skill.id })
        continue
      }
      if (working) {
        if (!(await this.#planOffered(row, skill, working, unpaired))) unreleased.push(working.id)
      } else if (skill && row.base) this.#removedThere(row, skill)
      // A release must not stand in for the working state that the remote has lost.
      else if (skill && following.followsReleases(row.name)) draft.put('sm_synced_skills', row)
      else {
        draft.delete('sm_synced_skills', row)
        rows.delete(row.name)
        if (skill) unpaired.add(skill)
      }
    }
    if (unreleased.length > 0)
      draft.notice('notice.syncUnreleased', { skills: clip(unreleased.join(', '), LISTED_CHARACTERS) })

    for (const { uid, id, project } of managed) {
      if (project && sharing.lists(uid)) draft.notice('notice.syncProjectSkill', { skill: id })
      if (sharing.privateSiblings.has(uid)) draft.notice('notice.syncSiblingStays', { skill: id })
    }

    const undecided = sharing.isUnchosen
      ? managed.filter((each) => canSync(each) && !paired.has(each.uid))
      : []
    if (undecided.length > 0)
      draft.notice('notice.syncChooseAgain', { skills: clip(undecided.map(({ id }) => id).join(', '), 300) })

    // A clone may be on a system that ignores letter case.
    const taken = new Set([...rows.keys().map(skillFolder), ...library.unusable].map(fold))
    for (const skill of unpaired.values().filter(({ uid }) => sharing.covers(uid))) {
      const name = firstFree(skill.id, (each) => taken.has(fold(skillFolder(each))))
      if (![name, skill.link_name].every((each) => isFolderName(each) && isPortableName(each)))
        draft.notice('notice.syncBadName', { skill: skill.id })
      else if (isHeld(skill)) draft.notice('notice.syncHeld', { skill: skill.id })
      else if (pushNew(this.#round, skill, name)) {
        taken.add(fold(skillFolder(name)))
        this.names.set(skill.uid, name)
        protectShared(draft, skill)
        following.startsHere(name)
        await new ReleaseSync(this.#round, name, skill.uid).exchange(skill)
      }
    }
  }

  /** Adds the remote's new skills to the plan if `mayAdd` is set. Otherwise they wait in Review. */
  async planNewcomers(mayAdd: boolean): Promise<void> {
    if (this.#newcomers.length === 0) return
    const { draft, remote, revision } = this.#round
    const allocateId = idAllocator(draft.ctx, allSkills(draft.ctx))
    const looks: Arrival[] = []
    for (const { row, theirs, releases } of this.#newcomers) {
      this.#mentionLeftOut(theirs.id, theirs)
      const paths = theirs.files.map(({ path }) => path)
      const risks = mayAdd ? risksIn(draft.ctx.snapshots, theirs.files) : []
      if (!mayAdd || seriousKeys(risks).length > 0) {
        // Releases that are made while it waits come with the sync after it is accepted.
        const known = waitingOf(row)?.releases ?? (await releases.fetch())
        const waiting = this.#waiting(row, theirs, paths, known)
        draft.put('sm_synced_skills', { ...row, skill_uid: null, waiting })
        draft.notice('notice.syncNewWaits', { skill: theirs.id })
        this.waiting.push(row.name)
        continue
      }
      const [credit, place] = [this.#credit(row, theirs, paths), theirs.followed?.place ?? null]
      const skill = { ...theirs, revision, credit, risks, place, releases: await releases.fetch() }
      const { uid, look } = addArrival(draft, row, skill, allocateId)
      this.names.set(uid, row.name)
      this.arrived.push(uid)
      looks.push(look)
    }
    if (looks.length > 0) await askAboutArrivals(draft, remote, looks)
  }
}
