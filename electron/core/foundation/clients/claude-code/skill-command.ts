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

/** Those of 2.1.358, and those that it has only in a terminal or with a login. */
const BUILT_IN = `add-dir agents auto-mode-setup autocompact background bashes batch branch btw bug checkpoint chrome
  claude-api clear code-review color compact config context continue copy cost dataviz debug deep-
  research desktop diff doctor effort exit export extra-usage fast feedback fewer-permission-prompts
  focus fork goal help hooks ide init insights install-github-app install-slack-app keybindings
  keybindings-help list-agents login logout loop mcp memory mobile model new output-style passes
  permissions plan plugin plugin-authoring plugins pr-comments privacy-settings quit radio recap
  release-notes reload-plugins reload-skills remote-control remote-env rename reset resume review
  rewind run run-skill-generator sandbox schedule security-review settings setup-bedrock setup-vertex
  simplify skills stats status statusline stickers subtask tasks team-onboarding teleport terminal-
  setup theme tui undo update-config upgrade usage verify vim voice workflow-authoring workflow-
  launch-exec workflows`

const frontMatter = (description: string): string =>
  `---\ndescription: ${JSON.stringify(description.replaceAll(/[\s\p{Cc}]+|-{3,}/gu, ' '))}\ndisable-model-invocation: true\n---\n`

export const skillCommand: SkillCommand = {
  folder: (place) => join(claudeFolder(place), 'commands'),
  isBuiltIn: (name) => BUILT_IN.split(/\s+/).includes(name),
  canLoad: (skillText, folder) =>
    !/["#$`\n]/.test(folder) &&
    skillText.length <= LONGEST.characters &&
    skillText.split('\n').length <= LONGEST.lines &&
    !SETTINGS.test(/^\uFEFF?---.*?\n---/s.exec(skillText)?.[0] ?? '') &&
    !FILLED_IN.test(skillText),
  // The first line is the client's own, so its transcript shows a use of the skill.
  text: (folder, description) =>
    `${frontMatter(description)}Base directory for this skill: ${folder}\n\nFollow the skill in @"${folder}/SKILL.md"\n`,
  passingText: (alias) =>
    `${frontMatter(`Calls /${alias}`)}Call the skill ${alias} with the Skill tool, and pass it any arguments below. If that is refused, tell the user to type /${alias}.\n`,
  heldText: `${frontMatter('Waits in Review')}Tell the user that this skill waits in Skills Manager's Review, and do nothing else.\n`,
  folderIn: (text) => FOLDER.exec(text)?.[1],
}
