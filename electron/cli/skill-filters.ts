import { Refusal } from '#shared/errors.ts'
import { fold } from '#shared/fold.ts'
import { isUsable, rowsOf } from '#shared/model/matrix.ts'
import type { Session } from './session.ts'

type Filter = (skill: { id: string }) => boolean

export async function presetFilter(session: Session, name: string | undefined): Promise<Filter> {
  if (name === undefined) return () => true
  const preset = (await session.call('presets.list', {})).find((each) => fold(each.name) === fold(name))
  if (!preset) throw new Refusal('error.noSuchPreset', { preset: name })
  const members = new Set(preset.members.map(({ id }) => id))
  return ({ id }) => members.has(id)
}

/** With a tool, what it can load, globally or in the project. With only a project, what that project's own folders hold. */
export async function placeFilter(
  session: Session,
  tool: string | undefined,
  project: string | undefined,
): Promise<Filter> {
  if (tool === undefined && project === undefined) return () => true
  const { skills, columns } = await session.call('targets.matrix', {
    tools: tool === undefined ? undefined : [tool],
    project,
  })
  const cellsOf = rowsOf({
    skills,
    columns: columns.filter((column) => project !== undefined || column.project === null),
  })
  return ({ id }) => cellsOf(id).some((cell) => (tool === undefined ? cell === 'on' : isUsable(cell)))
}
