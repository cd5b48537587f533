/** Folder names beside the skill that its text refers to, as in `../shared-part/notes.md`. */
export function siblingsNamedIn(text: string, depth = 0): string[] {
  if (!text.includes('../')) return []
  const references = text.matchAll(/(?<![\w.])((?:\.\.\/){1,64})([\p{L}\p{N}_][\p{L}\p{N}_.-]*)/gu)
  return [
    ...new Set(
      references
        .filter(([, ups]) => ups?.length === 3 * (depth + 1))
        .map(([, , name]) => (name ?? '').replace(/\.+$/, '')),
    ),
  ]
}
