import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { stringify } from 'yaml'
import templates from '#resources/templates.json' with { type: 'json' }
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { selectSkills } from '#core/foundation/db/select-skills.ts'
import type { SkillRecord } from '#core/foundation/db/rows.ts'
import { isDeviceName } from '#core/foundation/disk/portable.ts'
import { ENTRY_FILE } from '#core/foundation/skill-text/entry-file.ts'
import { idAllocator, isFolderName } from '#core/foundation/skill-text/names.ts'
import { walkTree } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { shellWord } from '#core/kernel/manifests/entry.ts'
import { MANIFEST_FILE } from '#core/kernel/manifests/stored.ts'
import { newRecord } from '#core/kernel/skills/skills.ts'
import { fieldFaults } from '#core/features/lint/fields.ts'
import { severityOf } from '#core/features/lint/rules.ts'
import { addSkill } from '#core/kernel/records/skill-rows.ts'

const yaml = (value: object): string => stringify(value, { lineWidth: 0 })

function freeId(ctx: Context, name: string): string {
  const words = name.normalize('NFKC').toLowerCase()
  const id = words.match(/[\p{L}\p{M}\p{N}]+/gu)?.join('-') ?? ''
  if (!isFolderName(name) || !isFolderName(id)) throw new Refusal('error.badName', { name })
  if (isDeviceName(id)) throw new Refusal('error.reservedName', { name: id })
  const invalid = fieldFaults(new Map([['name', id]]), [], id, false).find(
    ({ rule }) => severityOf(rule) === 'error',
  )
  if (invalid) throw Refusal.of(invalid.said)
  if (idAllocator(ctx, selectSkills(ctx.db, ['id', 'kind']))(id) !== id)
    throw new Refusal('error.skillExists', { skill: id })
  return id
}

export const entryOf = (id: string, description: string, body: string): string =>
  `---\n${yaml({ name: id, description })}---\n\n${body}\n`

export function planCreate(draft: Draft, input: ParsedInput<'skills.create'>): void {
  const { ctx } = draft
  const id = freeId(ctx, input.name)
  const language = input.language ?? (/\p{sc=Han}/u.test(`${id}${input.description ?? ''}`) ? 'zh-CN' : 'en')
  const template = templates[language][input.template]
  const description = input.description || template.description
  const body = template.body.join('\n').replaceAll('{{id}}', () => shellWord(id))
  const files = new Map([[ENTRY_FILE, entryOf(id, description, `# ${input.name}\n\n${body}`)]])
  if ('replies' in template) {
    const from = join(ctx.programs, '../../resources/templates', input.template)
    for (const { path } of walkTree(from)) files.set(path, readFileSync(join(from, path), 'utf8'))
    files.set(
      MANIFEST_FILE,
      `${yaml({ name: id, description })}${files.get(MANIFEST_FILE)}${yaml({ replies: template.replies })}`,
    )
  }
  planNewSkill(draft, id, files)
}

/** Makes a library skill of these files, which are given by their paths in it. */
export function planNewSkill(draft: Draft, name: string, files: Map<string, string>): SkillRecord {
  const { ctx } = draft
  const id = freeId(ctx, name)
  const record = newRecord(ctx, {
    id,
    kind: 'library',
    path: join(ctx.paths.skills, id),
    link_name: id,
    mutable: 1,
  })
  draft.summary = message('op.create', { skill: id })
  draft.about(record, { reread: true })
  addSkill(draft, record)
  draft.place({ action: 'add', path: record.path, skill: id }, (folder) => {
    for (const [path, text] of files) {
      mkdirSync(dirname(join(folder, path)), { recursive: true })
      writeFileSync(join(folder, path), text)
    }
  })
  return record
}
