import { fold } from '#shared/fold.ts'
import { parseList } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { firstFree } from '#core/foundation/skill-text/names.ts'
import { byUid } from '#core/kernel/skills/skills.ts'
import { allPresets } from '#core/features/targets/resolve-presets.ts'
import type { TheirPreset } from './their-records.ts'
import type { Import } from './import.ts'
import { savePreset } from '#core/features/targets/preset-rows.ts'

/** Short enough to leave room for a tool's name and a suffix. */
const NAME_CHARACTERS = 60
const TOOL_CHARACTERS = 30

interface Variant {
  key: string
  name: string
  skills: string[]
  tool?: string
}

/** A preset of ours is the same for every tool, so a tool with skills switched off gets a preset of its own. */
function variantsOf({ id, name: theirName, members }: TheirPreset): Variant[] {
  const name = clip(theirName.trim(), NAME_CHARACTERS).trim() || 'preset'
  const tools = [...new Set(members.flatMap(({ offFor }) => offFor))].sort()
  return [
    { key: id, name, skills: members.map(({ skill }) => skill) },
    ...tools.map((key) => {
      const tool = clip(key.replaceAll('_', '-'), TOOL_CHARACTERS)
      const skills = members.filter(({ offFor }) => !offFor.includes(key)).map(({ skill }) => skill)
      return { key: `${id}:${key}`, name: `${name} (${tool})`, skills, tool }
    }),
  ]
}

export function takePresets(run: Import, theirs: TheirPreset[], uids: Map<string, string>): void {
  const { draft } = run
  const ours = byUid(allPresets(draft.ctx))
  const names = new Set(ours.values().map(({ name }) => fold(name)))

  for (const { key, name: wanted, skills, tool } of theirs.flatMap(variantsOf)) {
    // Derived from their id, so that a preset is found again after either side renames it.
    const uid = hashOf(`taken preset ${key}`).slice(0, 16)
    const isNew = run.isNew(`presets:${key}`)
    const existing = ours.get(uid)
    if (!existing && !isNew) continue
    const before = parseList(existing?.members ?? '[]')
    const added = skills
      .flatMap((skill) => uids.get(skill) ?? [])
      .filter((skill) => run.isNew(`member:${uid}:${skill}`) && !before.includes(skill))
    if (existing && added.length === 0) continue

    const name = existing?.name ?? firstFree(wanted, (each) => names.has(fold(each)))
    names.add(fold(name))
    run.counts.presets++
    const members = JSON.stringify([...before, ...added])
    savePreset(draft, { uid, top: null, follow: 0, ...existing, name, members })
    if (!existing && name !== wanted) draft.notice('notice.takeoverRenamed', { theirs: wanted, name })
    if (!existing && tool) draft.notice('notice.takeoverSwitches', { preset: name, tool })
  }
}
