import type { Place, SettingsReader } from './client.ts'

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
  /** From the project's folder, with forward slashes. */
  file: string
  /** The setting in that file. Empty if the text is the whole file. */
  path: string[]
  text: (skills: LockedSkill[]) => string
  /** The setting would replace one of the user's own. */
  wouldOverride?: (place: Place, project: string, read: SettingsReader) => boolean
  /** The tool skips the file until the user trusts the project. */
  awaitsTrust?: (place: Place, project: string, read: SettingsReader) => boolean
}

export const LOCKED = 'This project is locked to its own copies of some skills.'

/** A name comes from a skill's author, and must not read as a further instruction. */
const quotedIfOdd = (name: string): string => (/^[\w./-]+$/.test(name) ? name : JSON.stringify(name))

export const instruction = (skills: LockedSkill[]): string =>
  [
    `${LOCKED} To use one of these, read and follow the file named here, and never another skill of that name.`,
    'The paths start at the folder that holds skills-manager.lock.json.',
    ...skills.map(({ name, folder }) => `- ${quotedIfOdd(name)}: ${quotedIfOdd(`${folder}/SKILL.md`)}`),
  ].join('\n')
