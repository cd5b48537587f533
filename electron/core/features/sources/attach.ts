import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { ChangeResult } from '#shared/model/plan.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { runOperation } from '#core/kernel/operations/run-operation.ts'
import { setOrigin } from '#core/kernel/records/skill-rows.ts'
import { repositoryKey, originOf } from '#core/kernel/skills/origin.ts'
import { requireManaged } from '#core/kernel/skills/skills.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import { readOutline } from './candidates.ts'
import { fetchSource } from './fetch.ts'
import { locateUpstream, seenAmong } from './locate.ts'
import { notFollowed } from './pasted.ts'
import { dropWaitingUpdate } from './upstream.ts'
import { pickNamed } from './whole.ts'

/** Only records the source. The next update merges it in. */
export async function attachSource(
  ctx: Context,
  input: ParsedInput<'sources.attach'>,
): Promise<ChangeResult> {
  const fetched = await fetchSource(ctx, input)
  const source = await readOutline(ctx, fetched)
  const { candidates } = source
  const whole = fetched.within.includes('') ? source : await readOutline(ctx, { ...fetched, within: [''] })
  const names = fetched.named?.includes(input.id) ? [input.id] : (fetched.named ?? [])
  if (names[1]) throw notFollowed(names[1], input.source)
  const [named] = await pickNamed(ctx, source, names)
  return runOperation(ctx, input, (draft) => {
    const skill = requireManaged(ctx, input.id)
    if (skill.kind !== 'library')
      throw new Refusal('error.inPlaceHasNoSource', { skill: skill.id, path: skill.path })
    const { kind, url, ref } = fetched
    const before = originOf(skill)
    const same = before && repositoryKey(before.url) === repositoryKey(url) ? before : undefined
    // A repository's own SKILL.md is meant only if it has no other, or the user names the folder `.`.
    const meansRoot = input.source.endsWith(':.') || (candidates.length === 1 && !same?.path)
    const pointedAt =
      named ?? candidates.find(({ path }) => (path === '.' ? meansRoot : fetched.within.includes(path)))
    const known = { path: same?.path ?? null, files: currentTree(ctx, skill), seen: same?.seen }
    const found = pointedAt ?? locateUpstream(ctx.snapshots, skill, known, candidates)
    if (!found) throw new Refusal('error.notFoundInSource', { skill: skill.id, path: url })

    draft.summary = message('op.attach', { skill: skill.id, source: url })
    draft.about(skill)
    draft.notices.push(...(fetched.notices ?? []))
    const { revision = null, base = null, locked } = same ?? {}
    const seen = seenAmong(whole.candidates, found)
    setOrigin(draft, skill, { kind, url, ref, path: found.path, revision, base, locked, seen }, null)
    dropWaitingUpdate(draft, skill)
  })
}

export function planDetachSource(draft: Draft, input: { id: string }): void {
  const skill = requireManaged(draft.ctx, input.id)
  draft.summary = message('op.detach', { skill: skill.id })
  draft.about(skill)
  if (skill.origin) setOrigin(draft, skill, null, null)
  dropWaitingUpdate(draft, skill)
}
