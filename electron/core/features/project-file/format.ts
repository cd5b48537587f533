import { join } from 'node:path'
import { z } from 'zod'
import { label } from '#shared/commands/declare.ts'
import { Refusal } from '#shared/errors.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { isFolderName } from '#core/foundation/skill-text/names.ts'
import { isPackage } from '#core/features/sources/address.ts'
import { readJson } from '#core/features/sync/format.ts'

export const PROJECT_FILE = 'skills-manager.lock.json'
export const PROJECT_FORMAT = 1

const name = z.string().refine(isFolderName, 'not a skill name')
const names = z.array(name).max(5000)

const pin = z
  .object({
    name,
    url: z.string().min(1).max(4096),
    path: z.string().min(1).max(4096),
    /** Or an npm package's exact version, which cannot change either. */
    commit: z.string(),
  })
  .refine(
    ({ url, commit }) => (isPackage(url) ? /^\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/ : /^[\da-f]{40}$/).test(commit),
    { path: ['commit'], error: 'not a full commit id or an exact version' },
  )

const projectFile = z.object({
  format: z.literal(PROJECT_FORMAT),
  tools: z.array(z.object({ tool: label, presets: z.array(label), skills: names })).max(200),
  presets: z.array(z.object({ name: label.regex(/^\P{Cc}+$/u), skills: names })).max(200),
  skills: z.array(pin).max(5000),
})

export type Pin = z.infer<typeof pin>
export type ProjectFile = z.infer<typeof projectFile>

/** The file comes with a repository that anyone may have written. */
export function readProjectFile(project: string): ProjectFile {
  const path = join(project, PROJECT_FILE)
  if (!entryAt(path)) throw new Refusal('error.noProjectFile', { path })
  const json = readJson(project, PROJECT_FILE)
  const found = z.object({ format: z.int() }).safeParse(json).data?.format ?? 0
  if (found > PROJECT_FORMAT) throw new Refusal('error.newerFormat', { path, found, known: PROJECT_FORMAT })
  const { data, error } = projectFile.safeParse(json)
  if (data) return data
  const [issue] = error.issues
  throw new Refusal('error.badProjectFile', {
    path,
    cause: `${issue?.path.join('.') || 'JSON'}: ${issue?.message ?? ''}`,
  })
}
