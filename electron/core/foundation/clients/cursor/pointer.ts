import type { Pointer } from '../common/pointer.ts'

const HEAD = `---
alwaysApply: true
---

This project is locked to its own copies of some skills. To use one of these, read and follow the file named here, and never another skill of that name.
The paths start at the folder that holds skills-manager.lock.json.
`

/** A name comes from a skill's author, and must not read as a further instruction. */
const quotedIfOdd = (name: string): string => (/^[\w./-]+$/.test(name) ? name : JSON.stringify(name))

export const pointer: Pointer = {
  file: '.cursor/rules/skills-manager-lock.mdc',
  text: (skills) =>
    HEAD +
    skills
      .map(({ name, folder }) => `- ${quotedIfOdd(name)}: ${quotedIfOdd(`${folder}/SKILL.md`)}\n`)
      .join(''),
}
