import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'yaml'
import templates from '#resources/templates.json' with { type: 'json' }
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { Draft } from '../operations/draft.ts'
import { ENTRY_FILE } from '../skill-text/document.ts'
import { idAllocator, isFolderName } from './names.ts'
import { allSkills, newRecord } from './skills.ts'

export function planCreate(draft: Draft, input: ParsedInput<'skills.create'>): void {
  const { ctx } = draft
  const id = /\s/.test(input.name) ? input.name.toLowerCase().replaceAll(/\s+/g, '-') : input.name
  if (!isFolderName(id)) throw new Refusal('error.badName', { name: input.name })
  if (idAllocator(ctx, allSkills(ctx))(id) !== id) throw new Refusal('error.skillExists', { skill: id })

  const language = input.language ?? (/\p{sc=Han}/u.test(`${id}${input.description ?? ''}`) ? 'zh-CN' : 'en')
  const template = templates[language][input.template]
  const frontMatter = stringify(
    { name: id, description: input.description || template.description },
    { lineWidth: 0 },
  )
  const text = `---\n${frontMatter}---\n\n# ${input.name}\n\n${template.body.join('\n')}\n`

  const record = newRecord(ctx, {
    id,
    kind: 'library',
    path: join(ctx.paths.skills, id),
    link_name: id,
    mutable: 1,
  })
  draft.summary = message('op.create', { skill: id })
  draft.about(record, { reread: true })
  draft.put('sm_skills', record)
  draft.place({ action: 'add', path: record.path, skill: id }, (folder) => {
    mkdirSync(folder)
    writeFileSync(join(folder, ENTRY_FILE), text)
  })
}
