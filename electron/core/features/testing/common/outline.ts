/** Begins each text of an outline that a person has yet to write. */
export const OUTLINE_MARK = 'TODO(outline):'

export const isOutline = (text: string): boolean => text.trimStart().startsWith(OUTLINE_MARK)
