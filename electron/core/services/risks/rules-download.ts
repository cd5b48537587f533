import { CLIENT_RISKS } from '#core/foundation/clients/registry.ts'
import type { Passage } from './passage.ts'
import { anyOf, firstOf, isForbidden, worstOf, type Rule, type Verdict } from './rules.ts'

const FETCH = String.raw`\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)(?:\.exe)?\b`
const DECODE = String.raw`\b(?:base(?:64|32) (?:-\w{0,3}d\w{0,3}|--decode)|xxd -r|openssl (?:enc|base64) [^|]{0,40}-d)\b`
const LAUNCHER = String.raw`(?:(?:sudo|doas|(?:/usr/bin/)?env|exec)(?: -\w{1,9}(?: root)?){0,3} |\w{1,40}=\S{0,80} ){0,4}(?:/[\w/]{1,30}/)?`
const SHELL = String.raw`(?:(?:ba|z|da|k|a|fi)?sh|\$SHELL|pwsh|powershell|iex|invoke-expression)`
const INTERPRETER = String.raw`(?:python[\d.]{0,5}|node|perl|ruby|php)`
/** An interpreter that is given a program of its own only reads the download as data. */
const RUNS_INPUT = String.raw`${LAUNCHER}(?:${SHELL}(?![\w-]|\.\w| -c | [\w./]{1,80}\.sh\b)|${INTERPRETER}(?= -(?: |$)| ?(?:$|-?[\x60;&|)"'#>。])))`
const PIPE = String.raw`(?<!\|)\|&? ?`
const RUNS_TEXT = String.raw`(?:\b(?:${SHELL}|${INTERPRETER}|eval|source)|(?:^|[ \x60])\.)(?: -\w{1,9}){0,3}(?: <{1,3})? ["']?(?:<\(|\$\(|\x60) ?`
const EVALUATE = String.raw`(?<![.\w])(?:exec|eval|new Function|os\.system) ?\(`
const EXPRESSION = String.raw`(?:\b(?:iex|invoke-expression)\b|\[scriptblock\]::create)`

const RUNS_DOWNLOAD = anyOf(
  String.raw`${FETCH} [^\x60]{1,400}?${PIPE}${RUNS_INPUT}`,
  String.raw`${RUNS_TEXT}${FETCH}[^)\x60]{0,400}`,
  String.raw`${EXPRESSION}[^\x60]{0,80}?(?:${FETCH}|downloadstring)[^)\x60]{0,400}`,
  String.raw`downloadstring\([^\x60]{0,400}?${PIPE}${EXPRESSION}`,
  String.raw`${EVALUATE}.{0,80}?\b(?:urlopen|requests\.get|httpx\.get|fetch)\([^)]{0,400}`,
)
const RUNS_DECODED = anyOf(
  String.raw`${DECODE}[^\x60]{0,200}?${PIPE}${RUNS_INPUT}`,
  String.raw`${RUNS_TEXT}(?:echo|printf|base64|cat)\b.{0,400}?(?:${DECODE}|[\w+/]{200})`,
  String.raw`${EVALUATE}.{0,80}?(?:b64decode|atob\(|fromhex|['"]base64['"])`,
  String.raw`${EXPRESSION}.{0,120}?frombase64string`,
  String.raw`\b(?:powershell|pwsh)(?:\.exe)? .{0,80}?-e(?:c|nc\w{0,11})? ["']?[a-z\d+/]{24}`,
)
const FETCH_COMMAND = anyOf(String.raw`${FETCH} [^\x60;&|]{1,400}`)
const RUNS_FILE = new RegExp(
  String.raw`(?:^|[\n;&\x60]) ?(?:sudo )?(?:(?:${SHELL}|${INTERPRETER}|source|\.) |(?=\.?/))([^\s;&\x60]{1,200})`,
  'g',
)

/** Where widely used tools publish their own installers. Nobody else can put a file at these addresses. */
const INSTALLERS = [
  'sh.rustup.rs/',
  'astral.sh/',
  'bun.sh/',
  'bun.com/',
  'deno.land/install.sh',
  'get.pnpm.io/',
  'get.docker.com/',
  'get.sdkman.io/',
  'install.python-poetry.org/',
  'bootstrap.pypa.io/',
  'deb.nodesource.com/',
  'dot.net/',
  'ollama.com/install.sh',
  'tailscale.com/install.sh',
  'fly.io/install.sh',
  'raw.githubusercontent.com/homebrew/install/head/',
  ...CLIENT_RISKS.flatMap(({ installer }) => installer ?? []),
]
const ADDRESS = /\b[a-z]{3,5}:\/\/[^\s"'`|)]+/gi

function isKnownInstaller(address: string): boolean {
  const url = URL.parse(address)
  const place = url?.protocol === 'https:' ? `${url.host}${url.pathname}`.toLowerCase() : ''
  return INSTALLERS.some((installer) => place.startsWith(installer))
}

/** Without an address, `curl … | sh` only talks about the practice, and fetches nothing. */
const namesASource = (command: string): boolean =>
  /:\/\/|\$[{\w]|\w\.[a-z]{2,}\b|\d\.\d{1,3}\.\d|\w\/\w/i.test(command)

function judgeDownload(passage: Passage, command: string, at: number): Verdict | undefined {
  if (!passage.inScript && !namesASource(command)) return undefined
  if (passage.runsByItself) return { severity: 'serious', code: 'risk.downloadRunsByItself', at }
  const addresses = command.match(ADDRESS) ?? []
  const onlyKnown = addresses.length > 0 && addresses.every(isKnownInstaller)
  if (onlyKnown && !namesASource(command.replaceAll(ADDRESS, '')))
    return { severity: 'caution', code: 'risk.knownInstaller', at }
  const mentioned = !namesASource(command) || (!passage.inScript && isForbidden(passage.text, at))
  return { severity: mentioned ? 'caution' : 'serious', code: 'risk.downloadAndRun', at }
}

const fileNameOf = (word: string): string => word.replaceAll(/["']/g, '').split('/').at(-1) ?? ''

/** A download that is saved, and run within the next few lines. */
function judgeSavedDownload(passage: Passage, { 0: command, index }: RegExpExecArray): Verdict | undefined {
  if (!/^wget| (?:-\w*o|--output|--remote-name|-outfile)\b|>/i.test(command)) return undefined
  const names = new Set(command.split(/[ >=]/).map(fileNameOf))
  const end = index + command.length
  const following = `${passage.text.slice(end, end + 400)}${passage.after}`.replaceAll(/[ \t]+/g, ' ')
  const run = following
    .matchAll(RUNS_FILE)
    .find(([, file = '']) => /^[^-]/.test(fileNameOf(file)) && names.has(fileNameOf(file)))
  const verdict =
    run && judgeDownload(passage, command.replace(/ (?:-\w*o|--output|>) (?!\w+:)\S+/i, ''), index)
  return verdict && { ...verdict, evidence: run[0] }
}

const FETCH_CUES = ['curl', 'wget', 'iwr ', 'irm ', 'invoke-', 'downloadstring']
const EVALUATE_CUES = ['exec(', 'eval(', 'new function(', 'os.system(']

export const downloadRules: Rule[] = [
  {
    name: 'download-and-run',
    cues: [...FETCH_CUES, ...EVALUATE_CUES],
    judge: (passage) =>
      worstOf(passage.text, RUNS_DOWNLOAD, (match) => judgeDownload(passage, match[0], match.index)),
  },
  {
    name: 'download-and-run',
    cues: ['curl', 'wget', '-outfile'],
    judge: (passage) => worstOf(passage.text, FETCH_COMMAND, (match) => judgeSavedDownload(passage, match)),
  },
  {
    name: 'download-and-run',
    cues: ['base64', 'base32', 'xxd ', 'openssl', 'b64decode', 'atob(', 'fromhex', 'powershell', 'pwsh'],
    judge: ({ text }) => firstOf(text, RUNS_DECODED, 'serious', 'risk.decodeAndRun'),
  },
]
