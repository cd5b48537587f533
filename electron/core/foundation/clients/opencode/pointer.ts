import type { Pointer } from '../common/pointer.ts'

/** OpenCode keeps whichever namesake it happens to read last, and its permissions go by name. Only a plugin can decide. */
export const pointer: Pointer = {
  file: '.opencode/plugins/skills-manager-lock.js',
  text: (skills) => String.raw`// Written by Skills Manager. Unlocking the project there removes this file.
// It gives OpenCode the project's locked copy of a skill, wherever it would take the global one.
import { existsSync, readFileSync } from 'node:fs'
import { join, sep } from 'node:path'
import { fileURLToPath } from 'node:url'

const LOCKED = ${JSON.stringify(skills, ['name', 'folder', 'description'], 2)}
const PROJECT = fileURLToPath(new URL('../..', import.meta.url))
const BUILT_IN_COMMANDS = ['init', 'review']

const isInProject = (path) => (path + sep).startsWith(PROJECT)

function textOf({ dir, file }) {
  const body = readFileSync(file, 'utf8').replace(/^\uFEFF?---[^]*?\n---.*/, '')
  return body.trim() + '\n\nBase directory for this skill: ' + dir + '\nRelative paths in this skill are relative to this base directory.'
}

export const SkillsManagerLock = async () => {
  const copies = LOCKED.map((skill) => {
    const dir = join(PROJECT, skill.folder)
    return { ...skill, dir, file: join(dir, 'SKILL.md') }
  }).filter(({ file }) => existsSync(file))
  const copyOf = (name) => copies.find((copy) => copy.name === name)

  const relisted = (entry, name, location) => {
    const copy = copyOf(name)
    if (!copy || isInProject(location)) return entry
    return '<name>' + name + '</name>\n    <description>' + copy.description + '</description>\n    <location>' + copy.file + '</location>'
  }

  return {
    async config(config) {
      config.command ??= {}
      for (const copy of copies.filter(({ name }) => !BUILT_IN_COMMANDS.includes(name)))
        config.command[copy.name] ??= { description: copy.description, template: textOf(copy) }
    },

    async 'experimental.chat.system.transform'(_input, { system }) {
      for (const [index, text] of system.entries())
        system[index] = text.replace(/<name>(.*)<\/name>\s*<description>[^]*?<location>(.*)<\/location>/g, relisted)
    },

    async 'tool.execute.after'({ tool, args }, result) {
      const copy = tool === 'skill' && copyOf(args?.name)
      if (!copy || !result?.metadata || isInProject(result.metadata.dir)) return
      // Another plugin may have added something after the skill.
      const [, added = ''] = result.output.split('</skill_files>\n</skill_content>')
      result.output = '<skill_content name="' + copy.name + '">\n' + textOf(copy) + '\n</skill_content>' + added
      result.metadata.dir = copy.dir
    },
  }
}
`,
}
