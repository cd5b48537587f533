export type Side = 'mine' | 'theirs'

export const MARKER_LINE = /^(?:(?:<{7}|>{7})(?: .*)?|={7})$/gm

const OVERLAP = /^<{7}.*\n([^]*?)^={7}\n([^]*?)^>{7}.*\n?/m

/** A stray opening or closing marker counts too. A line of equals signs alone may be a Markdown heading. */
export const countOverlaps = (text: string) =>
  Math.max(text.match(/^<{7}(?: |$)/gm)?.length ?? 0, text.match(/^>{7}(?: |$)/gm)?.length ?? 0)

/** Where the first whole overlap starts, if there is one. */
export const firstOverlap = (text: string) => OVERLAP.exec(text)?.index

export const settleFirstOverlap = (text: string, keep: Side | 'both') =>
  text.replace(OVERLAP, (_, mine: string, theirs: string) => ({ mine, theirs, both: mine + theirs })[keep])

/** Each whole overlap, with its markers. */
export const overlapsIn = (text: string): string[] =>
  Array.from(text.matchAll(new RegExp(OVERLAP, 'gm')), ([overlap]) => overlap.trimEnd())
