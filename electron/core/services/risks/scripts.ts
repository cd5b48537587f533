import { CLIENT_RISKS } from '#core/foundation/clients/registry.ts'
import { escapePattern } from '#core/foundation/disk/patterns.ts'

const SCRIPT_EXTENSION =
  /\.(?:(?:ba|z|k|c|tc)?sh|fish|nu|command|ps[dm]?1|bat|cmd|vbs|wsf|applescript|scpt|pyw?|pyc|ipynb|[cm]?[jt]sx?|rb|pl|php|lua|r|tcl|awk|go|rs|swift|kts|csx?|fsx|java|groovy|exs|jar|wasm|exe|msi|dll|so|dylib|node|mk)$/i
const SCRIPT_FOLDER = /(?:^|\/)(?:scripts?|bin|hooks|\.husky|\.githooks|\.github\/workflows)\//i
/** Files that an agent, a shell or a build tool takes commands from. */
const COMMAND_FILES = [
  String.raw`hooks\.json|\.?mcp\.json|plugin\.json|package\.json|\.vscode/tasks\.json|\.envrc|(?:gnu)?makefile|justfile|dockerfile`,
  ...CLIENT_RISKS.flatMap(({ commandFiles }) => commandFiles ?? []).map(escapePattern),
]
const RUNS_COMMANDS = new RegExp(`(?:^|/)(?:${COMMAND_FILES.join('|')})$`, 'i')
const READING_MATTER = /\.(?:md|markdown|txt|rst|png|jpe?g|gif|webp|pdf|xsd)$/i

/** True for a file that can be run, or that makes something else run commands. `path` is relative to the skill. */
export function isScript(path: string, mode: number): boolean {
  if (SCRIPT_EXTENSION.test(path) || RUNS_COMMANDS.test(path)) return true
  // Some file systems mark every file as executable.
  return !READING_MATTER.test(path) && ((mode & 0o111) !== 0 || SCRIPT_FOLDER.test(path))
}
