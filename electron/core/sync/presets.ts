import { fold } from '#shared/fold.ts'
import { allPresets } from '../presets/resolve.ts'
import { aboutPreset, newPreset } from '../presets/rows.ts'
import { parseList, type PresetRow } from '../storage/rows.ts'
import { isSharablePresetName, jsonFile, presetFile, type SharedPreset } from './format.ts'
import { stillHolds, type Round } from './round.ts'
import { mergeSets, syncedPresets, type SyncedPreset } from './state.ts'

/** Plans every preset's part in one round. */
export class PresetSync {
  readonly #round: Round
  readonly #names: Map<string, string>
  readonly #uids: Map<string, string>

  /** `names` has, by uid, the remote name of each skill that both sides have. No other member is touched or told. */
  constructor(round: Round, names: Map<string, string>) {
    this.#round = round
    this.#names = names
    this.#uids = new Map(names.entries().map(([uid, name]) => [name, uid]))
  }

  #namesIn(preset: PresetRow): string[] {
    return parseList(preset.members)
      .flatMap((uid) => this.#names.get(uid) ?? [])
      .sort()
  }

  #known(names: string[]): string[] {
    return [...new Set(names)].filter((name) => this.#uids.has(name)).sort()
  }

  #blank(name: string, preset: PresetRow): SyncedPreset {
    return {
      remote: this.#round.remote,
      name,
      preset_uid: preset.uid,
      revision: null,
      members: '[]',
      top: null,
    }
  }

  #push(row: SyncedPreset, shared: SharedPreset): void {
    const { draft, commits, advances } = this.#round
    const path = presetFile(row.name)
    commits.push({ author: null, message: `Preset ${row.name}: Update`, files: [jsonFile(path, shared)] })
    draft.notice('notice.syncPush', { name: row.name, files: path })
    advances.push({
      table: 'sm_synced_presets',
      before: row,
      after: { ...row, members: JSON.stringify(this.#known(shared.skills)), top: shared.top },
    })
  }

  #exchange(row: SyncedPreset, preset: PresetRow, theirs: SharedPreset, { isNew = false } = {}): void {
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

    if (isNew || top !== preset.top || names.join('/') !== mine.join('/')) {
      const kept = parseList(preset.members).filter((uid) => !this.#names.has(uid))
      const members = JSON.stringify([...kept, ...names.flatMap((name) => this.#uids.get(name) ?? [])])
      draft.put('sm_presets', { ...preset, members, top, follow: top === null ? 0 : preset.follow })
      aboutPreset(draft, preset)
      draft.notice('notice.syncPreset', { preset: preset.name })
    }
    const members = JSON.stringify(offered)
    const agreed = {
      ...row,
      members,
      top: disputed ? row.top : theirs.top,
      revision: members === row.members && theirs.top === row.top ? (row.revision ?? revision) : revision,
    }
    draft.put('sm_synced_presets', agreed)

    const isEdited = names.join('/') !== offered.join('/') || (!disputed && top !== theirs.top)
    if (!isEdited || !sharing.presets.some(({ uid }) => uid === preset.uid)) return
    const skills = [...names, ...theirs.skills.filter((name) => !this.#uids.has(name))].sort()
    this.#push(agreed, { name: row.name, top: disputed ? theirs.top : top, skills })
  }

  #isEdited(row: SyncedPreset, preset: PresetRow): boolean {
    return (
      preset.top !== row.top ||
      this.#namesIn(preset).join('/') !== this.#known(parseList(row.members)).join('/')
    )
  }

  /** A preset that one side has deleted comes back to that side only if it is among `asked`, or is edited. */
  plan(asked: string[]): void {
    const isAsked = (name: string): boolean => asked.some((each) => fold(each) === fold(name))
    const { draft, remote, library, sharing } = this.#round
    const presets = allPresets(draft.ctx)
    const rows = syncedPresets(draft.ctx, remote).filter(({ revision }) => stillHolds(this.#round, revision))
    const seen = new Set<string>()
    const paired = new Set<PresetRow>()

    for (const [name, theirs] of library.presets) {
      if (seen.has(fold(name))) continue
      seen.add(fold(name))
      const row = rows.find((each) => each.name === name)
      const preset =
        presets.find(({ uid }) => uid === row?.preset_uid) ??
        presets.find((each) => fold(each.name) === fold(name))
      if (preset && !paired.has(preset)) {
        paired.add(preset)
        this.#exchange(row?.preset_uid === preset.uid ? row : this.#blank(name, preset), preset, theirs)
      } else if (!preset && (!row || isAsked(name))) {
        const made = newPreset(name)
        this.#exchange(this.#blank(name, made), made, theirs, { isNew: true })
      }
    }

    for (const preset of sharing.presets) {
      const { name, top } = preset
      const skills = this.#namesIn(preset)
      const isTaken = paired.has(preset) || seen.has(fold(name)) || library.unusable.has(presetFile(name))
      if (isTaken || (skills.length === 0 && top === null)) continue
      const earlier = rows.find((each) => each.preset_uid === preset.uid)
      if (earlier && !isAsked(name) && !this.#isEdited(earlier, preset))
        draft.notice('notice.syncPresetRemoved', { preset: name })
      else if (!isSharablePresetName(name)) draft.notice('notice.syncBadName', { skill: name })
      else {
        if (earlier && earlier.name !== name) draft.delete('sm_synced_presets', earlier)
        const row = this.#blank(name, preset)
        draft.put('sm_synced_presets', row)
        this.#push(row, { name, top, skills })
      }
    }
  }
}
