import { clientName } from './names.ts'
import { clientsWith } from './registry.ts'

/** What the clients ask of a skill beyond the specification. `client` is the name for a message. */
export const SKILL_RULES = clientsWith('skillRules').map((client) => ({
  ...client.skillRules,
  client: clientName(client),
}))

/** Whether a file beside SKILL.md keeps the skill from a client's model. `read` takes a path within the skill. */
export const hasManualOnlyFile = (read: (file: string) => string | undefined): boolean =>
  SKILL_RULES.some(({ manualOnly }) => manualOnly?.pattern.test(read(manualOnly.file) ?? ''))

/** In a skill's `load_notes`: its front matter keeps it from the model, or a file beside SKILL.md does. */
export const MANUAL_FLAG = 'manual-flag'
export const MANUAL_FILE = 'manual-file'
