import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { CARD_INDEX_PATH } from '#core/foundation/skill-text/card-paths.ts'
import { isChinese } from '#core/foundation/skill-text/dating.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { dismissPointer } from '#core/kernel/records/skill-rows.ts'
import { protectionOf } from '#core/kernel/skills/skills.ts'
import { updateCardIndex } from '#core/services/cards/card-index.ts'
import { comparable, openForChange, readEntryText, reviseEntry } from './immutable.ts'

/** SKILL.md with the one line that lets an agent find the cards. */
export function withPointer(text: string): string {
  const line = isChinese(text)
    ? `开始之前，先查看 [${CARD_INDEX_PATH}](${CARD_INDEX_PATH})，并阅读与当前任务相符的经验卡片。`
    : `Before you start, check [${CARD_INDEX_PATH}](${CARD_INDEX_PATH}) and read any lesson that fits the task.`
  const body = comparable(text)
  return `${body}${body.endsWith('\n\n') ? '' : body.endsWith('\n') ? '\n' : '\n\n'}${line}\n`
}

export async function planAddPointer(draft: Draft, input: { id: string }): Promise<void> {
  const skill = await openForChange(draft, input.id)
  draft.summary = message('op.addPointer', { skill: skill.id })
  if (skill.card_count === 0) throw new Refusal('error.noCards', { skill: skill.id })
  if (protectionOf(skill) === 'changed') throw new Refusal('error.reviewFirst', { skill: skill.id })
  updateCardIndex(draft, skill)
  if (skill.points_to_cards) return
  reviseEntry(draft, skill, withPointer(readEntryText(draft, skill)))
}

export async function planDismissPointer(draft: Draft, input: { id: string }): Promise<void> {
  const skill = await openForChange(draft, input.id)
  draft.summary = message('op.dismissPointer', { skill: skill.id })
  dismissPointer(draft, skill)
}
