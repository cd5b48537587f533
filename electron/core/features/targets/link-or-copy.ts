import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { message, type Message } from '#shared/messages.ts'
import type { SkillRecord } from '#core/foundation/db/rows.ts'
import { nameKey } from '#core/foundation/skill-text/names.ts'
import { scriptBoundTo, scriptsIn, type Script } from '#core/foundation/trees/scripts.ts'
import { surroundingsOf } from './surroundings.ts'

export interface LinkFault {
  /** The script that would not work through a link. */
  file: string
  /** False for a skill that is used in place and needs what lies around its folder. */
  copyWorks: boolean
}

interface Planned {
  /** Its scripts, if they are not yet those on the disk. */
  scripts?: Script[]
  /** By name, the skills that the folder is about to hold. */
  arriving?: ReadonlyMap<string, { path: string }>
}

/**
 * Why a link at `dir/name` would break the skill, if it would. Node and Python follow a link before they look
 * around, so a script finds itself in the library and not in the tool's folder, where its author expected it.
 */
export function faultOfLink(
  skill: Pick<SkillRecord, 'kind' | 'path'>,
  dir: string,
  name: string,
  { scripts = scriptsIn(skill.path), arriving }: Planned = {},
): LinkFault | undefined {
  if (scripts.length === 0) return undefined
  const path = join(dir, name)
  const guarded = scripts.find(({ checksOwnPath }) => checksOwnPath)
  if (skill.kind === 'library') {
    const isComingBeside = (sibling: string): boolean =>
      arriving?.get(nameKey(sibling))?.path === join(dirname(skill.path), sibling)
    const script = guarded ?? scriptBoundTo(scripts, skill.path, path, skill.path, isComingBeside)
    return script && { file: script.file, copyWorks: true }
  }
  if (!guarded) return undefined
  const { neighbours, isLostAt } = surroundingsOf(skill.path)
  const copyWorks =
    !isLostAt(path) &&
    neighbours.every(
      (each) => arriving?.has(nameKey(basename(each))) || existsSync(join(dir, basename(each))),
    )
  return { file: guarded.file, copyWorks }
}

export const describeFault = ({ id, path }: SkillRecord, { file, copyWorks }: LinkFault): Message =>
  message(copyWorks ? 'notice.copiedForScript' : 'notice.scriptNeedsRealPath', { skill: id, file, path })

/** The script that would work at `dir` neither through a link nor in a copy. */
export function scriptNeedingOwnFolder(
  skill: SkillRecord,
  dir: string,
  planned?: Planned,
): string | undefined {
  const fault = skill.kind === 'linked' && faultOfLink(skill, dir, skill.link_name, planned)
  return fault && !fault.copyWorks ? fault.file : undefined
}
