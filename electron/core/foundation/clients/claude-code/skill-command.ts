import { join } from 'node:path'
import type { SkillCommand } from '../common/listing.ts'
import { claudeFolder } from './folders.ts'

/** It reads only this much of a file that a command mentions. */
const LONGEST = { lines: 1900, characters: 60_000 }
const SETTINGS =
  /^(allowed-tools|disallowed-tools|model|effort|context|agent|hooks|shell|arguments|user-invocable):/m
/**
 * What it fills in or runs as it loads a skill, and a path through its own folder of skills. A plain `$ARGUMENTS`
 * is not among them, since it ends the command with `ARGUMENTS:` and what was typed.
 */
const FILLED_IN = /\$ARGUMENTS\[|\$\{CLAUDE_|(^|\s)!`|^```!|\.claude[/\\]skills[/\\]/m
const FOLDER = /^Base directory for this skill: (.*)$/m

const frontMatter = (description: string): string =>
  `---\ndescription: ${JSON.stringify(description.replaceAll(/[\s\p{Cc}]+|-{3,}/gu, ' '))}\ndisable-model-invocation: true\n---\n`

export const skillCommand: SkillCommand = {
  folder: (place) => join(claudeFolder(place), 'commands'),
  canLoad: (skillText, folder) =>
    !/["#$`\n]/.test(folder) &&
    skillText.length <= LONGEST.characters &&
    skillText.split('\n').length <= LONGEST.lines &&
    !SETTINGS.test(/^\uFEFF?---.*?\n---/s.exec(skillText)?.[0] ?? '') &&
    !FILLED_IN.test(skillText),
  // The first line is the client's own, so its transcript shows a use of the skill.
  text: (folder, description) =>
    `${frontMatter(description)}Base directory for this skill: ${folder}\n\nFollow the skill in @"${folder}/SKILL.md"\n`,
  heldText: `${frontMatter('Waits in Review')}Tell the user that this skill waits in Skills Manager's Review, and do nothing else.\n`,
  folderIn: (text) => FOLDER.exec(text)?.[1],
}
