import { Refusal } from '#shared/errors.ts'
import { changing, group, reading, readTextFile, type Cli, BASE_OPTION, FILE_OPTION } from '../define.ts'
import { table, warn } from '../terminal.ts'

const MERGE = ['--merge', 'if the file has changed since that version, combine both changes'] as const

/** Saves a file's text and, if asked, takes up a clean merge that the core offers. */
async function saveMerging(
  flags: { file: string; base?: string; merge?: true },
  save: (edit: { text: string; base: string | undefined; merged?: true }) => Promise<void>,
): Promise<void> {
  try {
    await save({ text: readTextFile(flags.file), base: flags.base && readTextFile(flags.base) })
  } catch (error) {
    if (!flags.merge || !(error instanceof Refusal) || error.details?.kind !== 'merge') throw error
    if (!error.details.clean) throw new Refusal('error.mergeOverlaps', error.said.params)
    await save({ text: error.details.merged, base: error.details.current, merged: true })
    warn(`${flags.file} lacks the other change. Start your next edit from the skill's file.`)
  }
}

export function declareZones({ program, session }: Cli): void {
  changing(
    program,
    'revise <id>',
    'change SKILL.md: shown as a diff, confirmed and dated',
    'revise deploy --file draft.md --reason "Add the canary step"',
  )
    .requiredOption(...FILE_OPTION)
    .option(...BASE_OPTION)
    .option(...MERGE)
    .action((id, flags) => saveMerging(flags, (edit) => session.change('zones.revise', { id, ...edit })))

  changing(program, 'protect <id>', 'require confirmation for changes to SKILL.md', 'protect deploy').action(
    (id) => session.change('zones.protect', { id, protect: true }),
  )
  changing(program, 'unprotect <id>', 'mark a skill mutable', 'unprotect deploy').action((id) =>
    session.change('zones.protect', { id, protect: false }),
  )

  const file = group(program, 'file', "read and change a skill's other files", 'file list pdf')
  reading(file, 'list <id>', "list a skill's files", 'file list deploy').action(async (id) =>
    session.show((await session.look('files.list', { id })).files, (files) =>
      table(files.map(({ size, path }) => [size, path])),
    ),
  )
  reading(file, 'show <id> <path>', 'print a file', 'file show deploy SKILL.md').action(async (id, path) => {
    const read = await session.look('files.read', { id, path })
    if (read.text === null) throw new Refusal('error.notText', { path })
    session.show(read, ({ text }) => text?.replace(/\r?\n$/, '') ?? '')
  })
  changing(file, 'save <id> <path>', 'write a file', 'file save deploy templates/note.md --file note.md')
    .requiredOption(...FILE_OPTION)
    .option(...BASE_OPTION)
    .option(...MERGE)
    .action((id, path, flags) =>
      saveMerging(flags, (edit) => session.change('files.save', { id, path, ...edit })),
    )
  changing(
    file,
    'delete <id> <path>',
    'move a file to the trash',
    'file delete deploy templates/note.md',
  ).action((id, path) => session.change('files.delete', { id, path }))
}
