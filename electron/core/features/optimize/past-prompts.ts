// Past prompts are private. A run keeps only their hashes, and reads them from the transcripts when it needs them.
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { missedPrompts } from '#core/features/misses/find.ts'
import type { Subject } from '#core/features/testing/common/subject.ts'
import { promptKey, readTriggerCases } from '#core/features/testing/trigger/cases.ts'

const MOST = { prompts: 20, characters: 500 }
/** So many words in a row are a quotation. A Chinese character counts as a word, so it takes more of them. */
const QUOTE = { words: 7, chinese: 12, shortest: 3 }

type Managed = Subject & { skill: SkillRow }

/**
 * The prompts that the skill missed, newest first. Secrets are hidden for good, so that no answer can bring one back.
 * Those saved as trigger cases are left out: some of them are held out, to judge the candidates.
 */
async function allPastPrompts(ctx: Context, subject: Managed): Promise<string[]> {
  if (subject.document.manualOnly) return []
  const secrets = new SkillSecrets(ctx, subject.path)
  const fitToSend = (text: string): string => clip(secrets.hide(text), MOST.characters)
  const saved = new Set(readTriggerCases(subject).cases.map(({ query }) => promptKey(fitToSend(query))))
  const missed = (await missedPrompts(ctx, subject.skill.id)).map(fitToSend)
  return [...new Set(missed)].filter((prompt) => !saved.has(promptKey(prompt)))
}

export const pastPromptsOf = async (ctx: Context, subject: Managed): Promise<string[]> =>
  (await allPastPrompts(ctx, subject)).slice(0, MOST.prompts)

export const digestOf = (prompts: string[]): string => hashOf(JSON.stringify(prompts))

/** Those that the user agreed to send. One that was missed since is not among them. */
export const agreedPrompts = async (
  ctx: Context,
  subject: Managed,
  hashes: string[] = [],
): Promise<string[]> =>
  hashes.length === 0
    ? []
    : (await allPastPrompts(ctx, subject)).filter((each) => hashes.includes(hashOf(each)))

const wordsOf = (text: string): string[] =>
  promptKey(text).match(/\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu) ?? []

const spaced = (words: string[]): string => ` ${words.join(' ')} `

/** Whether `text` repeats a prompt, or a long part of one, that the skill's own text does not have. */
export function quotesAny(prompts: string[], text: string, skillText: string): boolean {
  const [said, known] = [spaced(wordsOf(text)), spaced(wordsOf(skillText))]
  return prompts.some((prompt) => {
    const words = wordsOf(prompt)
    const length = Math.min(words.length, /\p{sc=Han}/u.test(prompt) ? QUOTE.chinese : QUOTE.words)
    if (length < QUOTE.shortest) return false
    return words
      .slice(0, words.length - length + 1)
      .map((_, start) => spaced(words.slice(start, start + length)))
      .some((part) => said.includes(part) && !known.includes(part))
  })
}
