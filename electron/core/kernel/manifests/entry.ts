import { basename } from 'node:path'
import { stringify } from 'yaml'
import type { ManifestInput } from '#shared/model/runnable.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { readFrontMatter } from '#core/foundation/skill-text/front-matter.ts'
import { isFolderName } from '#core/foundation/skill-text/names.ts'
import { readManifest, skillFileText } from './read.ts'

const MAX_DESCRIPTION_CHARACTERS = 1024
const BLANKS = { string: '...', integer: 0, number: 0, boolean: false, array: [], object: {} }

const oneLine = (text = ''): string => text.replaceAll(/\s+/g, ' ').trim()

export const shellWord = (word: string): string =>
  /^[\p{L}\p{N}_.-]+$/u.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`

function inputLine({ name, type, required, enum: allowed, description }: ManifestInput): string {
  const facts = [type, required && 'required', allowed && `one of ${JSON.stringify(allowed)}`].filter(Boolean)
  return `- \`${name}\` (${facts.join(', ')})${description ? `: ${oneLine(description)}` : ''}`
}

/** A skill's prompt.md, apart from its front matter. */
export function promptIn(folder: string): { prompt: string; description: string | undefined } {
  const whole = skillFileText(folder, 'prompt.md')?.replaceAll(/\r\n?/g, '\n') ?? ''
  const { fields, body } = readFrontMatter(whole)
  return { prompt: (fields.size > 0 ? body : whole).trim(), description: fields.get('description') }
}

/** As the specification wants it: `Server_Reboot` is `server-reboot`. */
const loadableName = (name: string): string =>
  (name.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [name]).join('-')

/**
 * The SKILL.md for a runnable folder that has none, and its name as the author spelt it; `undefined` for any other
 * folder. The same files always give the same text, so that adding again finds the same skill and an update merges
 * like any other.
 */
export function generatedEntry(
  folder: string,
  folderName: string,
  isNamedByManifest: boolean,
): { bytes: Buffer; spelt: string } | undefined {
  const read = readManifest(folder)
  if (!read) return undefined
  const { manifest } = read
  const spelt =
    isNamedByManifest && manifest && isFolderName(manifest.name) && manifest.name !== basename(folder)
      ? manifest.name
      : folderName
  const name = loadableName(spelt)
  const { prompt, description: ofPrompt } = promptIn(folder)
  const description = oneLine(
    manifest?.description || ofPrompt || /[^\s#].*/.exec(prompt)?.[0] || `Runs ${name}.`,
  )

  const inputs = manifest?.inputs ?? []
  const example = inputs
    .filter(({ required, expected }) => required || expected)
    .map((each) => [each.name, each.default ?? each.enum?.[0] ?? each.min ?? BLANKS[each.type]])
  const command = `skills-manager run ${shellWord(name)} --input ${shellWord(JSON.stringify(Object.fromEntries(example)))} --json`
  const frontMatter = { name, description: clip(description, MAX_DESCRIPTION_CHARACTERS) }
  const parts = [
    `---\n${stringify(frontMatter, { lineWidth: 0 })}---`,
    prompt,
    '## Running this skill',
    'Call its tool on the skills-manager MCP server, or run:',
    `\`\`\`sh\n${command}\n\`\`\``,
    inputs.map(inputLine).join('\n'),
    'Only the status `success` means that it worked. If it answers `rejected` or `pending`, show the user its message: only they can trust the code or confirm a write.',
  ]
  return { bytes: Buffer.from(`${parts.filter(Boolean).join('\n\n')}\n`), spelt }
}
