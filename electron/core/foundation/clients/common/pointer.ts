import type { Place, SettingsReader } from './client.ts'
import type { SettingEdit } from './listing.ts'

/** A project's pinned copy, for which a tool could take a global skill. */
export interface LockedSkill {
  /** What the tool calls the global skill. */
  name: string
  /** From the project's folder, with forward slashes. */
  folder: string
  description: string
}

/**
 * Sends a tool to a project's pinned copies, where it cannot switch a global skill off for one project.
 * It names no path outside the project.
 */
export interface Pointer {
  /** From the project's folder, with forward slashes. No file of the user's is likely to have this name. */
  file: string
  text: (skills: LockedSkill[]) => string
}

/** For a tool that reads no such file: one global setting, which tells it to prefer any project's pinned copies. */
export interface LockRule {
  edit: (place: Place) => SettingEdit
  /** In this project, a setting of the user's own has its place. */
  isDisplaced: (place: Place, project: string, read: SettingsReader) => boolean
}
