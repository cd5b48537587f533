/** Names that differ only in letter case or Unicode form fold to the same text. */
export const fold = (name: string): string => name.normalize().toLowerCase()
