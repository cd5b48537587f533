import { isCommitId } from './address.ts'

export const isFullId = (ref: string | null): boolean => !!ref && isCommitId(ref) && ref.length === 40

/** The commits that a server's refs stand at, where it has them. `list` runs `ls-remote` with these patterns. */
export async function tipsOf(
  refs: (string | null)[],
  list: (patterns: string[]) => Promise<string>,
): Promise<(string | undefined)[]> {
  const patterns = refs.flatMap((ref) => (isFullId(ref) ? [] : ref ? [ref, `${ref}^{}`] : 'HEAD'))
  const listing = patterns.length > 0 ? await list(patterns) : ''
  // A tag's commit follows the tag itself, and so replaces it.
  const tips = new Map(listing.matchAll(/^(\w+)\t(.+?)(?:\^\{\})?$/gm).map(([, id, name]) => [name, id]))
  return refs.map((ref) =>
    isFullId(ref)
      ? (ref ?? undefined)
      : (tips.get(ref ?? 'HEAD') ?? tips.get(`refs/tags/${ref}`) ?? tips.get(`refs/heads/${ref}`)),
  )
}
