import { instruction, type Pointer } from '../common/pointer.ts'

export const pointer: Pointer = {
  file: '.cursor/rules/skills-manager-lock.mdc',
  path: [],
  text: (skills) => `---\nalwaysApply: true\n---\n\n${instruction(skills)}\n`,
}
