export const CARD_INDEX_NAME = 'LESSONS.md'
export const CARD_INDEX_PATH = `references/${CARD_INDEX_NAME}`

const CARD_PATH = /^references\/(retired\/)?lesson-([^/]+)\.md$/i

export const cardPath = (slug: string, retired = false): string =>
  `references/${retired ? 'retired/' : ''}lesson-${slug}.md`

export function cardAt(path: string): { slug: string; retired: boolean } | undefined {
  const [, retired, slug] = CARD_PATH.exec(path) ?? []
  return slug ? { slug, retired: retired !== undefined } : undefined
}

/** True for a card that is in use. */
export const isCardPath = (path: string): boolean => cardAt(path)?.retired === false
