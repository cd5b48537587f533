const HOME =
  /\$\(\$(?:env:userprofile|home)\)|\\?\$\{(?:env:)?userprofile\}|\\?\$(?:env:homedrive\$env:homepath|(?:env:)?(?:userprofile|home))\b|%userprofile%|%homedrive%%homepath%/gi
const VARIABLE = /\\?\$env:(\w+)|\$\{env:(\w+)\}|\$\(\$(\w+)\)|%([a-z_]\w*)%/gi
/** Only text is kept in the variable. After any other assignment comes a command. */
const ASSIGNMENT = /\$\{?(\w+)\}? *= *(['"$])?/g
const WORD = String.raw`(?:"[^"]*"|'[^']*'|[^\s,;|()'"])+`
const JOIN_PATH = new RegExp(String.raw`(\()?\bjoin-path((?: +${WORD})+)(\))?`, 'gi')
const FILE_METHOD = new RegExp(
  String.raw`\[(?:system\.)?io\.file\]::(read|write|append|delete)\w*\((${WORD})`,
  'gi',
)
/** A loop that changes each file piped to it. */
const EDITING_LOOP =
  /\| *(?:foreach(?:-object)?|%) *(?=\{[^}]{0,500}\b(?:(?:set|add)-content|remove-item|out-file) +(?:-\w+ +)*\$_)/gi
/** A filter that keeps the files of one name, in a block or without one. */
const NAME_FILTER =
  /\| *(?:where(?:-object)?|\?) *(?:\{ *\$_\.)?(?:\w*name|extension) +-[ic]?(?:eq|like|match) +('[^']*'|"[^"]*"|[^\s|}]+)(?: *\})?(?= *\|)/gi
const IF_EXIST = new RegExp(String.raw`\bif (?:not )?exist ${WORD}`, 'gi')
/** A here-string, a string, a comment, an escape, an apostrophe in a name, or punctuation that a POSIX shell lacks. */
const TOKEN =
  /@(['"])\r?\n([^]*?)(?:\n\1@|$)|"(?:[^`"]|`[^])*"|(?<=\w)'(?=\w)|'(?:[^']|'')*'|(?<!\S)#.*|`\r?[^]|\{[\w,]*\}|[{}]|,(?= )|(?<=['"]),/g

export const quoted = (text: string): string => `'${text.replaceAll("'", `'"'"'`)}'`

function posixToken(token: string, _quote?: string, hereString?: string): string {
  if (hereString !== undefined) return quoted(hereString)
  if (token === "'") return `"'"`
  if (token.startsWith("'")) return quoted(token.slice(1, -1).replaceAll("''", "'"))
  if (token.startsWith('#') || token === ',') return ' '
  if (token === '{' || token === '}') return ';'
  return token.replaceAll(/`\r?([^])/g, (_, escaped: string) => (escaped === '\n' ? ' ' : `\\${escaped}`))
}

const joined = (_: string, open = '', words: string, close = ''): string =>
  (words.match(new RegExp(WORD, 'g')) ?? []).filter((word) => !word.startsWith('-')).join('/') +
  (open ? '' : close)

/** PowerShell ignores the case of a variable's name. */
function withOneSpelling(script: string): string {
  const assigned = new Map(
    [...script.matchAll(ASSIGNMENT)].map(([, name = '']) => [name.toLowerCase(), name]),
  )
  return script.replaceAll(/(?<=\$\{?)\w+/g, (name) => assigned.get(name.toLowerCase()) ?? name)
}

/** Variables, quotes, escapes and paths as a POSIX shell writes them. */
export function inPosixSyntax(script: string): string {
  return withOneSpelling(script)
    .replaceAll(NAME_FILTER, (_, name: string) => `| grep ${name.replaceAll('\\', '')}`)
    .replaceAll(EDITING_LOOP, '| xargs tee ')
    .replaceAll(HOME, '${HOME}')
    .replaceAll(VARIABLE, '${$1$2$3$4}')
    .replaceAll(/(?<! )\\|\\(?!\n)/g, '/')
    .replaceAll(TOKEN, posixToken)
    .replaceAll(IF_EXIST, '')
    .replaceAll(/\bset (?="?\w+=)/gi, 'export ')
    .replaceAll(JOIN_PATH, joined)
    .replaceAll(
      FILE_METHOD,
      (_, verb: string, path: string) => `;${/read/i.test(verb) ? 'cat' : 'tee'} ${path} (`,
    )
    .replaceAll(ASSIGNMENT, (_, name: string, text?: string) => (text ? `${name}=${text}` : ''))
}
