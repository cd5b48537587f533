import { fold } from '#shared/fold.ts'
import { parseList, type PresetRow } from '#core/foundation/db/rows.ts'
import { newPreset, savePreset } from '#core/features/targets/preset-rows.ts'
import { allPresets } from '#core/features/targets/resolve-presets.ts'
import { isSharablePresetName, jsonFile, presetFile, type SharedPreset } from './format.ts'
import type { FileWrite } from './remote.ts'
import { remoteHasCommit, type Round } from './round.ts'
import { agreedName, mergeSets, syncedPresets, type SyncedPreset } from './state.ts'

const labelOf = (id: string, name: string): string | null => (name === id ? null : name)

type Rename = Record<'from' | 'to', string>

interface Pair {
  row: SyncedPreset
  preset: PresetRow
  theirs: SharedPreset
}

/** The case-folded names that these renames free. A rename to a name that stays taken frees nothing. */
function namesFreedBy(renames: Rename[], taken: Set<string>): Set<string> {
  const freed = new Set(renames.map(({ from }) => fold(from)))
  const possible = renames.filter(({ to }) => !taken.has(fold(to)) || freed.has(fold(to)))
  return possible.length === renames.length ? freed : namesFreedBy(possible, taken)
}

/** Plans every preset's part in one round. A preset is known by its id on the remote, so its name can change. */
export class PresetSync {
  /** The remote's names of the skills that it lists in the presets that the user shares. */
  readonly listedThere = new Set<string>()
  readonly #round: Round
  readonly #names: Map<string, string>
  readonly #uids: Map<string, string>
  readonly #named: Map<string, string>
  /** By uid, the presets here as the round leaves them. */
  readonly #own: Map<string, PresetRow>
  /** The folded names that the remote's presets have as the round leaves them. */
  readonly #takenThere: Set<string>
  /** The folded names that presets here give up in this round, so that two can swap names. */
  #freedHere = new Set<string>()
  readonly #pushedNames = new Set<string>()

  /**
   * `names` has, by uid, the remote name of each skill that both sides have. No other member is touched or told.
   * `named` are the presets that the user has just asked to share.
   */
  constructor(round: Round, names: Map<string, string>, named: Map<string, string>) {
    this.#round = round
    this.#names = names
    this.#uids = new Map(names.entries().map(([uid, name]) => [name, uid]))
    this.#named = named
    this.#own = new Map(allPresets(round.draft.ctx).map((preset) => [preset.uid, preset]))
    this.#takenThere = new Set(round.library.presets.values().map(({ name }) => fold(name)))
  }

  /** The presets here as the round leaves them. */
  get presets(): PresetRow[] {
    return [...this.#own.values()]
  }

  #namesIn(preset: PresetRow): string[] {
    return parseList(preset.members)
      .flatMap((uid) => this.#names.get(uid) ?? [])
      .sort()
  }

  #known(names: string[]): string[] {
    return [...new Set(names)].filter((name) => this.#uids.has(name)).sort()
  }

  #ownCalled(name: string): PresetRow | undefined {
    return this.#own.values().find((preset) => fold(preset.name) === fold(name))
  }

  #blank(id: string, preset: PresetRow): SyncedPreset {
    return {
      remote: this.#round.remote,
      name: id,
      label: labelOf(id, preset.name),
      preset_uid: preset.uid,
      revision: null,
      members: '[]',
      top: null,
      deletion: null,
    }
  }

  #differs(row: SyncedPreset, { name, top, skills }: SharedPreset): boolean {
    return (
      name !== agreedName(row) ||
      top !== row.top ||
      this.#known(skills).join('/') !== this.#known(parseList(row.members)).join('/')
    )
  }

  /** False, with a notice, if the preset's name cannot be used on the remote. */
  #canPush(preset: PresetRow, formerName?: string): boolean {
    const { draft, library } = this.#round
    const { name } = preset
    const isTaken = fold(name) !== fold(formerName ?? '') && this.#takenThere.has(fold(name))
    if (isTaken) draft.notice('notice.syncPresetNameTaken', { name })
    else if (this.#round.isSecretLabel(name)) draft.notice('notice.syncSecretPreset')
    else if (!isSharablePresetName(name)) draft.notice('notice.syncBadName', { skill: name })
    else return !library.unusable.has(presetFile(name))
    return false
  }

  #push(row: SyncedPreset, shared: SharedPreset, formerName = shared.name): void {
    const { draft, commits, advances } = this.#round
    const { name, top, skills } = shared
    const path = presetFile(name)
    const isRenamed = formerName !== name
    const files: FileWrite[] = [jsonFile(path, { ...shared, id: row.name === name ? undefined : row.name })]
    // In a swap, the other preset has just taken that file.
    if (isRenamed && !this.#pushedNames.has(formerName))
      files.push({ path: presetFile(formerName), bytes: null })
    this.#pushedNames.add(name)
    this.#takenThere.add(fold(name))
    const what = isRenamed ? `Rename from ${formerName}` : 'Update'
    commits.push({ author: null, message: `Preset ${name}: ${what}`, files })
    draft.notice('notice.syncPush', { name, files: path })
    const after = {
      ...row,
      label: labelOf(row.name, name),
      members: JSON.stringify(this.#known(skills)),
      top,
    }
    advances.push({ table: 'sm_synced_presets', before: row, after })
  }

  /** If both sides have renamed it, the name that reached the remote first wins. */
  #nameHere(row: SyncedPreset, preset: PresetRow, { name }: SharedPreset): string {
    const { draft } = this.#round
    if (name === agreedName(row) || name === preset.name) return preset.name
    const holder = this.#ownCalled(name)
    if (holder && holder.uid !== preset.uid && !this.#freedHere.has(fold(name))) {
      draft.notice('notice.syncPresetNameTaken', { name })
      return preset.name
    }
    draft.notice('notice.syncPresetRenamed', { preset: preset.name, name })
    return name
  }

  #exchange(row: SyncedPreset, preset: PresetRow, theirs: SharedPreset): void {
    const { draft, revision, sharing } = this.#round
    const [mine, offered] = [this.#namesIn(preset), this.#known(theirs.skills)]
    const names = mergeSets(this.#known(parseList(row.members)), mine, offered)
    const top = preset.top === row.top ? theirs.top : preset.top
    const disputed = top !== theirs.top && theirs.top !== row.top
    if (disputed)
      draft.notice('notice.syncPresetTop', {
        preset: preset.name,
        mine: top ?? '-',
        theirs: theirs.top ?? '-',
      })

    const name = this.#nameHere(row, preset, theirs)
    let here = { ...preset, name }
    if (!this.#own.has(preset.uid) || top !== preset.top || names.join('/') !== mine.join('/')) {
      const kept = parseList(preset.members).filter((uid) => !this.#names.has(uid))
      const members = JSON.stringify([...kept, ...names.flatMap((each) => this.#uids.get(each) ?? [])])
      here = { ...here, members, top, follow: top === null ? 0 : preset.follow }
      draft.notice('notice.syncPreset', { preset: name })
    }
    savePreset(draft, here)
    this.#own.set(preset.uid, here)

    const members = JSON.stringify(offered)
    // The remote's new name is recorded only once it could be used here.
    const label = name === theirs.name ? labelOf(row.name, name) : row.label
    const isUnmoved = members === row.members && theirs.top === row.top && label === row.label
    const agreed = {
      ...row,
      label,
      members,
      top: disputed ? row.top : theirs.top,
      revision: isUnmoved ? (row.revision ?? revision) : revision,
      deletion: null,
    }
    draft.put('sm_synced_presets', agreed)
    if (!sharing.coversPreset(preset.uid)) return
    for (const each of theirs.skills) this.listedThere.add(each)

    const isRenamed =
      name !== theirs.name && theirs.name === agreedName(row) && this.#canPush(here, theirs.name)
    const isEdited = names.join('/') !== offered.join('/') || (!disputed && top !== theirs.top)
    if (!isRenamed && !isEdited) return
    const skills = [...names, ...theirs.skills.filter((each) => !this.#uids.has(each))].sort()
    const pushed = { name: isRenamed ? name : theirs.name, top: disputed ? theirs.top : top, skills }
    this.#push(agreed, pushed, theirs.name)
  }

  #receive(id: string, theirs: SharedPreset, uid?: string): void {
    const made = { ...newPreset(theirs.name), ...(uid && { uid }) }
    this.#exchange(this.#blank(id, made), made, theirs)
  }

  /** Returns true if the preset is to come back. */
  #deletedHere(row: SyncedPreset, theirs: SharedPreset): boolean {
    const { draft, sharing, isJoining, commits, advances } = this.#round
    if (this.#named.has(row.preset_uid)) return true
    // What was deleted while it was not shared was not meant for the team.
    if (row.deletion === 'only-here' || isJoining || !sharing.coversPreset(row.preset_uid)) {
      draft.put('sm_synced_presets', { ...row, deletion: 'only-here' })
      return false
    }
    const { name } = theirs
    if (this.#differs(row, theirs)) {
      draft.notice('notice.syncPresetBack', { preset: name })
      return true
    }
    const files = [{ path: presetFile(name), bytes: null }]
    commits.push({ author: null, message: `Preset ${name}: Remove`, files })
    advances.push({ table: 'sm_synced_presets', before: row, after: null })
    this.#takenThere.delete(fold(name))
    draft.notice('notice.syncPushPresetRemoval', { preset: name })
    if (!sharing.isEverything) draft.notice('notice.syncPresetGone', { preset: name })
    return false
  }

  /** The remote lacks it: it is new, or someone has deleted it there. */
  #onlyHere(preset: PresetRow, row: SyncedPreset | undefined, ids: Set<string>): void {
    const { draft, library, sharing } = this.#round
    const shared = { name: preset.name, top: preset.top, skills: this.#namesIn(preset) }
    if (row && library.unusable.has(presetFile(agreedName(row)))) return
    if (row && row.deletion !== 'rejected') {
      draft.put('sm_synced_presets', { ...row, deletion: 'waits' })
      return draft.notice('notice.syncPresetWaits', { preset: preset.name })
    }
    if (row && !this.#named.has(preset.uid) && !this.#differs(row, shared)) return
    const isEmpty = shared.skills.length === 0 && shared.top === null
    if (isEmpty || !sharing.coversPreset(preset.uid) || !this.#canPush(preset)) return
    const blank = this.#blank(row?.name ?? (ids.has(preset.name) ? preset.uid : preset.name), preset)
    ids.add(blank.name)
    draft.put('sm_synced_presets', blank)
    this.#push(blank, shared)
  }

  /** Frees the names that this round's renames give up, on both sides, before any is taken again. */
  #freeNames(pairs: Pair[]): void {
    const { library, sharing } = this.#round
    const incoming: Rename[] = []
    const outgoing: Rename[] = []
    for (const { row, preset, theirs } of pairs) {
      const { uid, name } = preset
      if (name === theirs.name) continue
      if (theirs.name !== agreedName(row)) incoming.push({ from: name, to: theirs.name })
      else if (!isSharablePresetName(name) || library.unusable.has(presetFile(name))) continue
      else if (sharing.coversPreset(uid) && !this.#round.isSecretLabel(name))
        outgoing.push({ from: theirs.name, to: name })
    }
    this.#freedHere = namesFreedBy(incoming, new Set(this.#own.values().map(({ name }) => fold(name))))
    for (const name of namesFreedBy(outgoing, this.#takenThere)) this.#takenThere.delete(name)
  }

  plan(): void {
    const { draft, remote, library } = this.#round
    const rows = new Map<string, SyncedPreset>()
    for (const row of syncedPresets(draft.ctx, remote)) {
      const isKnown = library.presets.has(row.name) || this.#own.has(row.preset_uid)
      if (isKnown && remoteHasCommit(this.#round, row.revision)) rows.set(row.name, row)
      else draft.delete('sm_synced_presets', row)
    }
    const rowOf = ({ uid }: PresetRow) => rows.values().find((row) => row.preset_uid === uid)
    const paired = new Set<string>()

    // Presets that both sides know go first, since a rename frees a name for a new one.
    const others = new Map(library.presets)
    const pairs: Pair[] = []
    for (const [id, theirs] of library.presets) {
      const row = rows.get(id)
      const preset = row && this.#own.get(row.preset_uid)
      if (!preset || paired.has(preset.uid)) continue
      paired.add(preset.uid)
      others.delete(id)
      pairs.push({ row, preset, theirs })
    }
    this.#freeNames(pairs)
    for (const { row, preset, theirs } of pairs) this.#exchange(row, preset, theirs)

    for (const [id, theirs] of others) {
      const [row, namesake] = [rows.get(id), this.#ownCalled(theirs.name)]
      if (row && paired.has(row.preset_uid)) continue
      if (namesake && !paired.has(namesake.uid)) {
        const earlier = rowOf(namesake)
        if (earlier) draft.delete('sm_synced_presets', earlier)
        this.#exchange(this.#blank(id, namesake), namesake, theirs)
      } else if (row && !this.#deletedHere(row, theirs)) continue
      else if (namesake) draft.notice('notice.syncPresetNameTaken', { name: theirs.name })
      else {
        const [uid] = this.#named.entries().find(([, name]) => fold(name) === fold(theirs.name)) ?? []
        this.#receive(id, theirs, row?.preset_uid ?? uid)
      }
      paired.add(this.#ownCalled(theirs.name)?.uid ?? '')
    }

    const ids = new Set([...library.presets.keys(), ...rows.keys()])
    for (const preset of this.#own.values())
      if (!paired.has(preset.uid)) this.#onlyHere(preset, rowOf(preset), ids)
  }
}
