export interface NamedPath {
  /** As typed, without the variable before it. */
  path: string
  /** Where `path` starts in the line. */
  start: number
  /** Where the whole word starts, with its variable. */
  wordStart: number
  /** The folder that a variable says it lies in. Only the words around a `plain` one can tell. */
  base: 'plain' | 'skill' | 'plugin'
}

// As in `${CLAUDE_SKILL_DIR}`, `$SKILL_ROOT`, `{baseDir}` and `<skill-dir>`.
const VARIABLE = String.raw`(?:\$\{?|\{\{?|<)(?:CLAUDE_)?(?:(?<plugin>PLUGIN_ROOT)|SKILL[-_]?(?:DIR|ROOT|PATH)|baseDir)(?:\}\}?|>)?"?/`
// Chinese has no spaces, so a path starts in ASCII and ends at its first extension.
const WITH_EXTENSION = String.raw`[\p{L}\p{N}_./-]{0,200}?[\p{L}\p{N}_]\.[a-z]\w{0,5}`
const END = String.raw`(?![\w/{<-]|\.\w|\*(?!\*))`
const PATH = new RegExp(
  String.raw`(?:(?<variable>${VARIABLE})|(?<![\w./\\~$}>@:%-])(?=[\w.-]{1,100}/))` +
    String.raw`(?<path>${WITH_EXTENSION}|(?:(?<=/)|\.\.?/)[\w./-]{0,200}\w)${END}`,
  'giu',
)

/** Much quicker, and rules out most lines. */
const MAY_HOLD_ONE = /(?<!\/)\/[^\s/]{0,200}\.[a-z]|(?:[.}>"]|dir|root|path)\//i

/** The relative paths of files that a line names, in prose or in code. One with no extension counts only after `./` or a variable. */
export function namedPaths(line: string): NamedPath[] {
  if (!line.includes('/') || !MAY_HOLD_ONE.test(line)) return []
  return Array.from(line.matchAll(PATH), ({ index, groups: { variable = '', plugin, path = '' } = {} }) => ({
    path,
    start: index + variable.length,
    wordStart: index,
    base: plugin ? 'plugin' : variable ? 'skill' : 'plain',
  }))
}
