// A payload does not say which shell it is for: Codex calls PowerShell "Bash", and each shell can start the others.
// Every hook call loads this file, and only a script with these signs loads the translator.
import { WINDOWS } from '#core/foundation/base/platform.ts'

const SIGNS =
  /\$\{?env:\w|[%${]userprofile|\\skill\.md|\bio\.file\]|\b(?:[gs]et|add|clear|new|(?:re)?move|copy|rename|push|join|out)-(?:content|(?:child)?item|location|path|file)(?:\s|$)/i
const PROGRAM =
  /(?:^|[\n;&|] ?)(?:gci?|type|del|erase|rd|ri|ren|move|(?:x|robo)?copy|cmd|powershell|pwsh)(?:\.exe)? (?!=)/i
const BACKSLASH_PATH = /(?:\b[a-z]:|[.~]|skills)\\[\w.]/i

/** True if the script may be for PowerShell or cmd, or start one of them. */
export const mayBeForWindows = (script: string): boolean =>
  SIGNS.test(script) || PROGRAM.test(script) || (WINDOWS && BACKSLASH_PATH.test(script))
