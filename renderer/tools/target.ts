import type { TargetStatus } from '#shared/model/targets.ts'

export const targetKey = ({ tool, project }: Pick<TargetStatus, 'tool' | 'project'>) =>
  `${tool} ${project ?? ''}`

/** A target, as the commands name it. */
export const whereIs = ({ tool, project }: Pick<TargetStatus, 'tool' | 'project'>) => ({
  tools: [tool],
  project: project ?? undefined,
})
