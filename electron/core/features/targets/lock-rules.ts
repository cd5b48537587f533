// While a tool may take a global skill for a pinned copy in any project, its global settings tell it not to.
import { dirname } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { LockRule } from '#core/foundation/clients/common/pointer.ts'
import { CLIENTS } from '#core/foundation/clients/registry.ts'
import { entryAt, isWritable } from '#core/foundation/disk/locate.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { inOriginalHome } from '#core/kernel/skills/original-home.ts'
import {
  isUnset,
  ownSwitches,
  withdrawSwitches,
  writeSwitches,
} from '#core/features/settings/switch-edits.ts'
import { unlessDamaged } from './levers.ts'

export function canSetRule({ ctx }: Draft, rule: LockRule): boolean {
  const { file } = rule.edit(ctx)
  return isWritable(entryAt(file) ? file : dirname(file)) && !inOriginalHome(ctx)(file)
}

/** Gives the rule to the tools that need it, named by id, and takes it from the others. A setting of the user's stays. */
export function followLockRules(draft: Draft, needing: Map<string, string>): void {
  for (const { id, lockRule } of CLIENTS) {
    if (!lockRule || !canSetRule(draft, lockRule)) continue
    const [edit, tool] = [lockRule.edit(draft.ctx), needing.get(id)]
    const ours = ownSwitches(draft).filter(
      ({ file, path }) => file === edit.file && isDeepStrictEqual(path, edit.path),
    )
    unlessDamaged(() => {
      if (!tool && ours.length > 0) withdrawSwitches(draft, ours)
      if (!tool || !isUnset(draft, edit.file)(edit)) return
      writeSwitches(draft, [edit])
      draft.notice('pin.getsRule', { tool, path: edit.file })
    })
  }
}
