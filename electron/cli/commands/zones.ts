import { Refusal } from '#shared/errors.ts'
import type { ReviewItem } from '#shared/model/app.ts'
import { changing, reading, readTextFile, type Cli } from '../define.ts'
import { diffText } from '../plan-text.ts'
import { table } from '../terminal.ts'

const BASE = [
  '--base <file>',
  'the version that you edited; if the file has changed since, nothing is overwritten',
] as const
const MERGE = ['--merge', 'with --base: combine your edit with that change, if they do not overlap'] as const

/** Saves a file's text and, if asked, takes up a clean merge that the core offers. */
async function saveMerging(
  flags: { file: string; base?: string; merge?: true },
  save: (edit: { text: string; base: string | undefined }) => Promise<void>,
): Promise<void> {
  try {
    await save({ text: readTextFile(flags.file), base: flags.base && readTextFile(flags.base) })
  } catch (error) {
    if (!flags.merge || !(error instanceof Refusal) || error.details?.kind !== 'merge') throw error
    if (!error.details.clean) throw new Refusal('error.mergeOverlaps', error.said.params)
    await save({ text: error.details.merged, base: error.details.current })
  }
}

function reviewText(item: ReviewItem): string {
  const { skill } = item
  switch (item.kind) {
    case 'changed':
      return `${skill}: SKILL.md was edited outside.\n${diffText(item.diff)}\nNext: approve ${skill} --reason TEXT, or revert ${skill}`
    case 'pointer':
      return `${skill}: SKILL.md does not point to its cards.\n${diffText(item.diff)}\nNext: approve ${skill}, or dismiss ${skill}`
    case 'missing':
      return `${skill}: missing from ${item.path}.\nNext: ${item.iteration ? `rollback ${skill} ${item.iteration}, or ` : ''}remove ${skill}`
  }
}

function declareImmutableZone({ program, session }: Cli): void {
  changing(
    program,
    'revise <id>',
    'change SKILL.md: shown as a diff, confirmed and dated',
    'revise deploy --file draft.md --reason "Add the canary step"',
  )
    .requiredOption('--file <file>', 'the new text; - reads the standard input')
    .option(...BASE)
    .option(...MERGE)
    .action((id, flags) => saveMerging(flags, (edit) => session.change('zones.revise', { id, ...edit })))

  reading(program, 'review', 'list what waits on you', 'review').action(async () =>
    session.show(
      await session.look('review.list', {}, { deep: true }),
      (items) => items.map(reviewText).join('\n\n') || 'Nothing waits on you.',
    ),
  )
  changing(
    program,
    'approve <id>',
    "accept what waits in Review: an outside edit, or the line that points to a skill's cards",
    'approve deploy --reason "Checked the new step"',
  ).action(async (id) => {
    const { protection, cardCount } = await session.look('skills.show', { id })
    await session.change(protection !== 'changed' && cardCount > 0 ? 'zones.addPointer' : 'zones.approve', {
      id,
    })
  })
  changing(
    program,
    'revert <id>',
    'take back an outside edit to SKILL.md; it stays in the history',
    'revert deploy',
  ).action((id) => session.change('zones.revert', { id }))
  changing(
    program,
    'dismiss <id>',
    "stop proposing the line that points to a skill's cards",
    'dismiss deploy',
  ).action((id) => session.change('zones.dismissPointer', { id }))
  changing(program, 'protect <id>', 'require confirmation for changes to SKILL.md', 'protect deploy').action(
    (id) => session.change('zones.protect', { id, protect: true }),
  )
  changing(program, 'unprotect <id>', 'mark a skill mutable', 'unprotect deploy').action((id) =>
    session.change('zones.protect', { id, protect: false }),
  )
}

function declareFiles({ program, session }: Cli): void {
  const file = program.command('file').description("read and change a skill's other files")
  reading(file, 'list <id>', "list a skill's files", 'file list deploy').action(async (id) =>
    session.show((await session.look('skills.show', { id })).files, (files) =>
      table(files.map(({ size, path }) => [size, path])),
    ),
  )
  reading(file, 'show <id> <path>', 'print a file', 'file show deploy SKILL.md').action(async (id, path) => {
    const read = await session.look('files.read', { id, path })
    if (read.text === null) throw new Refusal('error.notText', { path })
    session.show(read, ({ text }) => text?.replace(/\r?\n$/, '') ?? '')
  })
  changing(file, 'save <id> <path>', 'write a file', 'file save deploy templates/note.md --file note.md')
    .requiredOption('--file <file>', 'the new text; - reads the standard input')
    .option(...BASE)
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

export function declareZones(cli: Cli): void {
  declareImmutableZone(cli)
  declareFiles(cli)
}
