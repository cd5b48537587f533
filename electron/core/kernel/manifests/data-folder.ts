import { join } from 'node:path'
import type { LightContext } from '#core/foundation/context/context.ts'
import { peekFolder } from '#core/foundation/disk/locate.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'

const rootOf = ({ paths }: LightContext): string => join(paths.state, 'data')

/** Outside the skill's folder, so that what a handler keeps does not void its trust. */
export const dataFolderOf = (ctx: LightContext, { uid }: { uid: string }): string => join(rootOf(ctx), uid)

/** The working folder of a call that writes. It is kept, because the handler may leave a user's only copy in it. */
export const writingFolderOf = (ctx: LightContext, requestId: string): string =>
  join(rootOf(ctx), 'written', requestId)

/** Says in the plan where these skills' data stays. Nothing deletes or copies it, and its folder has only a uid for a name. */
export function noticeKeptData(draft: Draft, skills: Iterable<{ uid: string; id: string }>): void {
  const uids = new Set(peekFolder(rootOf(draft.ctx)).map(({ name }) => name))
  for (const skill of skills) {
    const path = uids.has(skill.uid) && dataFolderOf(draft.ctx, skill)
    if (path && peekFolder(path).length > 0) draft.notice('run.dataKept', { skill: skill.id, path })
  }
}
