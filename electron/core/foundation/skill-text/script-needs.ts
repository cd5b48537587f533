// What a script's text says about the place that it runs from. It is read, never run, so these are close guesses.
import { isBuiltin } from 'node:module'

export interface ScriptNeeds {
  /** It compares the path that it was started by with its real one, and so does nothing behind a link. */
  checksOwnPath: boolean
  /** Paths that it builds from its own and that leave the skill. Level 1 is the folder that holds the skill. */
  climbs: { level: number; name: string | undefined }[]
  /** The Node packages that it imports. */
  packages: string[]
}

const NODE_NAME = /\.[cm]?[jt]sx?$/i
const OTHER_NAME = /\.(?:py|sh|bash|zsh|rb|pl|php|ps1)$/i

const DOCUMENT_OR_MEDIA_NAME =
  /\.(?:mdx?|rst|txt|json[cl]?|ya?ml|toml|lock|xml|xsd|html?|css|[ct]sv|map|svg|png|jpe?g|gif|webp|ico|pdf|[ot]tf|woff2?|mp[34]|wav|zip|gz|(?:doc|xls|ppt)x)$/i

/** A script can have any name, so only the usual documents and media are left unopened. */
export const mayBeScript = (path: string): boolean => !DOCUMENT_OR_MEDIA_NAME.test(path)

/** Node also runs a file that has neither a known extension nor a `#!` line. */
export const isScriptFile = (path: string, bytes: Buffer): boolean =>
  NODE_NAME.test(path) ||
  OTHER_NAME.test(path) ||
  bytes.toString('latin1', 0, 2) === '#!' ||
  bytes.includes('process.argv')

const LOOKS_LIKE_NODE = /^#!.*\b(?:node(?:js)?|bun|tsx|deno|zx)\b|\bprocess\.argv\b/
const OWN_PATH = /import\.meta\b(?!\.main)|__filename|module\.filename|require\.main\??\.filename/
const STARTED_AS = new RegExp(
  [
    String.raw`argv(?:\?\.)?\[\s*1\s*\]`,
    String.raw`argv\??\.(?:at\(\s*1\s*\)|slice\(\s*1\b|includes\(\s*(?:__filename|import\.meta|fileURLToPath))`,
    String.raw`\[\s*\w*\s*,\s*\w[^\]\n]*\]\s*=\s*(?:process\.)?argv\b(?!\.slice)`,
    String.raw`from\s*['"](?:es-main|is-main)['"]`,
  ].join('|'),
)
const RESOLVES_LINKS = /realpath\w*(?:\.native)?\(\s*(?:[\w.]+\(\s*)?(?:process\.)?argv\[1\]/

const IMPORT = /(?:\b(?:require|import)\s*\(\s*|\b(?:from|import)\s*)['"]((?:@[\w.-]+\/)?\w[\w.-]*)['"/]/g

/** How many steps up from the script each of these names starts. */
const ANCHORS: [string, number][] = [
  ['__file__', 0],
  ['__FILE__', 0],
  ['__filename', 0],
  ['import.meta.url', 0],
  ['import.meta.filename', 0],
  ['BASH_SOURCE', 0],
  ['$0', 0],
  ['__dirname', 1],
  ['import.meta.dirname', 1],
  ['import.meta.dir', 1],
  ['__dir__', 1],
  ['__DIR__', 1],
  ['PSScriptRoot', 1],
]
const WORD = /import\.meta\.\w+|\$\{?0\b|[A-Za-z_]\w*/g
const ASSIGNMENT =
  /^\s*(?:(?:export|const|let|var|local|readonly|my)\s+)*\$?(?:self\.|this\.)?(\w+)\s*(?::[^=]{1,40})?=(?![=>])/
const STEP_UP =
  /(?<![\w]|meta\.)dirname\b|\.parent\b|\.parents\b(?:\[(\d+)\])?|(?<![\w.])\.\.(?![\w.])|\bpardir\b|Split-Path|%\/\*/g
const NAME_IN_PATH = /(?<=['"`/])[\w.][\w.-]*(?=['"`/]|\s|$)/g
/** A search upwards, as for a project's root. */
const ANY_HEIGHT = 100
const LONGEST_STATEMENT = 1000

/** Follows the script's own path through its variables, a statement at a time. `depth` is its folder's in the skill. */
function climbsIn(text: string, depth: number): ScriptNeeds['climbs'] {
  if (!text.includes('${0') && !ANCHORS.some(([word]) => text.includes(word))) return []
  const heights = new Map(ANCHORS)
  const climbs: ScriptNeeds['climbs'] = []
  const statements = text
    .replaceAll(/^[ \t]*(?:#|\/\/|\*).*$/gm, '')
    .replaceAll(/([(,\\])[ \t]*\r?\n/g, '$1')
    .split(/[\n;]/)
  for (const statement of statements.filter(({ length }) => length < LONGEST_STATEMENT)) {
    const [left = '', variable] = ASSIGNMENT.exec(statement) ?? []
    const value = statement.slice(left.length)
    const heightOf = ([word]: RegExpExecArray): number => heights.get(word.replace('{', '')) ?? -Infinity
    const [start] = [...value.matchAll(WORD)]
      .filter((word) => heightOf(word) > -Infinity)
      .sort((a, b) => heightOf(b) - heightOf(a))
    if (!start) continue
    const steps = [...value.matchAll(STEP_UP)]
    let height = heightOf(start)
    for (const [step, index] of steps) height += step === '.parents' ? ANY_HEIGHT : Number(index ?? 0) + 1
    // A URL is resolved against the folder of the file that it is based on.
    if (/new URL\(\s*['"`]/.test(value) && start[0] === 'import.meta.url') height++
    if (variable === start[0] && steps.length > 0) height += ANY_HEIGHT

    const afterClimbing = Math.max(start.index + start[0].length, steps.at(-1)?.index ?? 0)
    const names = (value.slice(afterClimbing).match(NAME_IN_PATH) ?? []).filter((name) => /\w/.test(name))
    if (height > depth + 1) climbs.push({ level: height - depth - 1, name: names[0] })
    if (variable) heights.set(variable, height - names.length)
  }
  return climbs
}

/** `path` is relative to the skill. */
export function needsOfScript(path: string, text: string): ScriptNeeds {
  const isNode = NODE_NAME.test(path) || (!OTHER_NAME.test(path) && LOOKS_LIKE_NODE.test(text))
  const imported = isNode ? [...text.matchAll(IMPORT)].flatMap(([, name]) => name ?? []) : []
  return {
    checksOwnPath: isNode && STARTED_AS.test(text) && OWN_PATH.test(text) && !RESOLVES_LINKS.test(text),
    climbs: climbsIn(text, path.split('/').length - 1),
    packages: [...new Set(imported)].filter((name) => !isBuiltin(name)),
  }
}
