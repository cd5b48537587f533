import type { SkillRow } from '../storage/rows.ts'

const fullLength = (skill: SkillRow): number => skill.link_name.length + skill.description.length + 5

/** Claude Code cuts a long description, and Codex lists a name and a path without one. */
function listedLength(tool: string, skill: SkillRow): number {
  if (tool === 'codex') return skill.name.length + skill.link_name.length + 25
  return fullLength(skill) - (tool === 'claude-code' ? Math.max(0, skill.description.length - 1536) : 0)
}

/** What these skills, none of them manual-only, add to the context cost in a tool's status. */
export const listedTokens = (tool: string, skills: SkillRow[]): number =>
  Math.round(
    skills.reduce(
      (sum, skill) => sum + (skill.listing_tokens * listedLength(tool, skill)) / fullLength(skill),
      0,
    ),
  )
