import type { ReadyFinding } from '#shared/model/ready.ts'
import { CONFIG_FILE, MANIFEST_FILE } from '#core/kernel/manifests/stored.ts'
import { blank, finding, placeIn, type Source } from './source.ts'

/** Not after a host, a variable or another part of a path. */
const ABSOLUTE =
  /(?<=^|[\s"'`=(,[>])(?:\/[\p{L}\w.-]+(?:\/|(?=$|[\s"'`,\]]))|[A-Za-z]:(?:\\|\/(?!\/)))[^\s"'`,;)\]]*/gmu
const ON_DISK =
  /^(?:[A-Za-z]:|\/(?:home|Users|root|tmp|var|etc|opt|usr|mnt|srv|data|Volumes|media|private|bin|sbin|app|Library|Applications|workspace)(?:\/|$))/
const FILE_CALL =
  /\b(?:open|Path|chdir|listdir|makedirs|mkdir|readdir|(?:read|write|append)File)(?:Sync)?\(\s*[rf]?["'`]$/
/** What makes the text after it a regular expression, or the path of a URL. */
const NOT_A_FILE =
  /(?:\bre\.\w+\(|\bRegExp\(|\b(?:fetch|urljoin|URL|route|(?:app|router|client|session|api)\.\w+)\([^()]*|(?:url|base|host|endpoint)\w*\s*\+|(?:url|endpoint|route|pattern|regex)\w*["']?\s*[:=])\s*[rf]?["'`]?$/i
const PATTERN = /^\/.*(?:\\[dswb.]|\(\?|\[\^|\.[*+])/i

/** The parts of a manifest that hold patterns and prose. */
const WORDING = /^(?:trigger|description|replies):.*(?:\r?\n(?:[ \t].*)?(?=\r?\n|$))*/gm
const MOST_IN_A_FILE = 100

export function absolutePathsIn(source: Source): ReadyFinding[] {
  const code = [MANIFEST_FILE, CONFIG_FILE].includes(source.path)
    ? source.code.replaceAll(WORDING, blank)
    : source.code
  const isOnDisk = ({ 0: path, index }: RegExpExecArray): boolean => {
    // Outside a string, `/data/2` is a division.
    if (source.language !== 'other' && source.bare[index] !== ' ') return false
    const before = code.slice(Math.max(0, index - 200), index)
    if (path.startsWith('/dev/') || PATTERN.test(path) || NOT_A_FILE.test(before)) return false
    return ON_DISK.test(path) || FILE_CALL.test(before)
  }
  return [...code.matchAll(ABSOLUTE).filter(isOnDisk).take(MOST_IN_A_FILE)].map(({ 0: path, index }) =>
    finding('error', placeIn(source, index), 'ready.absolutePath', { found: `“${path}”` }),
  )
}
