import { expect, test } from 'vitest'
import { type Conversation, conversationsIn } from '#support/lesson-sets.ts'
import { findLessons } from './find-lessons.ts'

/** A lesson is right if both its kind and its turn are. */
function measure(conversations: Conversation[], only?: string) {
  const counts = { right: 0, found: 0, wanted: 0 }
  const counted = ({ kind }: { kind: string }) => !only || kind === only
  for (const { turns, lessons } of conversations) {
    const found = findLessons(turns).filter(counted)
    counts.right += found.filter((each) =>
      lessons.some(({ kind, turn }) => kind === each.kind && turn === each.turn),
    ).length
    counts.found += found.length
    counts.wanted += lessons.filter(counted).length
  }
  return counts
}

// It prints figures only, so that nobody tunes on these conversations.
test('lessons are found well enough in conversations that nothing was tuned on', () => {
  const conversations = conversationsIn('held-out')
  const all = measure(conversations)
  console.table({
    all,
    corrections: measure(conversations, 'correction'),
    fixes: measure(conversations, 'fix'),
    English: measure(conversations.filter(({ language }) => language === 'en')),
    Chinese: measure(conversations.filter(({ language }) => language === 'zh')),
  })
  expect(all.right / all.found).toBeGreaterThanOrEqual(0.85)
  expect(all.right / all.wanted).toBeGreaterThanOrEqual(0.65)
})
