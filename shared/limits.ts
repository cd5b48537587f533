/** The largest file that is read as text. */
export const MAX_TEXT_BYTES = 5_000_000

/** YAML takes a hundred times its size in memory, and time with the square of its keys. */
export const MAX_YAML_BYTES = 250_000
