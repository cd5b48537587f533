// The two batch files that start Skills Manager on Windows.
import { sep } from 'node:path'
import type { Paths } from '#core/foundation/disk/paths.ts'

const batchFile = (lines: string[]): string =>
  ['@echo off', 'setlocal', 'set ELECTRON_RUN_AS_NODE=1', ...lines, ''].join('\r\n')

/**
 * Windows reads a batch file in an old code page, which garbles a path that is not ASCII. The user's name comes from
 * a variable, and for any other such path the code page is changed while the lines are read.
 */
function setPaths({ home }: Paths, variables: Record<string, string>): string[] {
  const lines = Object.entries(variables).map(([name, path]) => {
    const [start, rest] = path.startsWith(home + sep)
      ? ['%USERPROFILE%', path.slice(home.length)]
      : ['', path]
    return `set "${name}=${start}${rest.replaceAll('%', '%%')}"`
  })
  if (!/[^ -~]/.test(lines.join(''))) return lines
  // Without `<nul`, chcp would swallow the program's input.
  return [
    `for /f "tokens=2 delims=:." %%p in ('"%SystemRoot%\\System32\\chcp.com" ^<nul') do set "_PAGE=%%p"`,
    '"%SystemRoot%\\System32\\chcp.com" 65001 <nul >nul',
    ...lines,
    '"%SystemRoot%\\System32\\chcp.com" %_PAGE% <nul >nul',
  ]
}

/** The inside of a JSON string, with nothing in it that a batch file would read as its own. */
const batchJson = (text: string): string =>
  text.replaceAll(/[^\w .,:]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)

/** What connected tools start. `gone` is said at the start of a conversation if nothing is left to run. */
export const launcherBatch = (paths: Paths, node: string, programs: string, gone: string): string =>
  batchFile([
    'set "SKILLS_MANAGER_HOME=%~dp0..\\.."',
    ...setPaths(paths, { _NODE: node, _PROGRAMS: programs }),
    // A version manager keeps Node and npm's packages in a folder for each release, and puts the current one on PATH.
    'if not exist "%_NODE%" for %%n in (node.exe) do set "_NODE=%%~$PATH:n"',
    'if not exist "%_PROGRAMS%\\hook.cjs" for %%n in (skills-manager.cmd) do set "_NPM=%%~dp$PATH:n"',
    'if defined _NPM set "_PROGRAMS=%_NPM%node_modules\\skills-manager\\out\\main"',
    'if "%1"=="hook" if not exist "%_PROGRAMS%\\hook.cjs" goto gone',
    'if "%1"=="hook" if not exist "%_NODE%" goto gone',
    // An empty file is named after the home in which this last ran. In another, any command repoints the library.
    'set "_HERE=%USERPROFILE:\\=_%"',
    'set "_HERE=%~dp0home-%_HERE::=%"',
    // Windows reads a batch file as it goes, but a block at once. A command may rewrite this file.
    '(',
    'if not "%1"=="hook" (',
    '"%_NODE%" "%_PROGRAMS%\\cli.cjs" %*',
    // In a block, `%errorlevel%` would be read before the command has run.
    ...[0, 2].map((code) => `if errorlevel ${code} if not errorlevel ${code + 1} exit /b ${code}`),
    'exit /b 1',
    ')',
    'if not exist "%_HERE%" "%_NODE%" "%_PROGRAMS%\\cli.cjs" preset list <nul >nul 2>&1 && (del /q "%~dp0home-*" 2>nul & type nul >"%_HERE%")',
    '"%_NODE%" "%_PROGRAMS%\\hook.cjs" %2',
    'exit /b 0',
    ')',
    ':gone',
    '"%SystemRoot%\\System32\\find.exe" "SessionStart" >nul',
    `if not errorlevel 1 echo {"systemMessage":"${batchJson(gone)}"}`,
    'exit /b 0',
  ])

/** The command that a person types. Electron cannot read the keyboard in a console, so a recent plain Node comes first. */
export const commandBatch = (paths: Paths, entry: string, mark: string): string =>
  batchFile([
    `rem ${mark}`,
    ...setPaths(paths, { _NODE: process.execPath, _ENTRY: entry }),
    'for %%n in (node.exe) do set "_PLAIN=%%~$PATH:n"',
    'if not defined _PLAIN goto run',
    '"%_PLAIN%" -e "process.exit(process.versions.napi>9?0:1)" <nul >nul 2>&1',
    'if not errorlevel 1 set "_NODE=%_PLAIN%"',
    ':run',
    '"%_NODE%" "%_ENTRY%" %*',
  ])
