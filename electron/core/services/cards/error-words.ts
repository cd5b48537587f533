// The words of an error message, without what changes from one run to the next.

/** Words that any program's errors have. */
const COMMON = new Set(
  `a an the of to in on at by for from with and or is are was were be been has have had it its this that as not no nor t s
  do does did doesn don didn isn can cannot could couldn will would may must should you your we please try again see
  when while after before but if any some such more than too there which into out up use using used run running ran
  error errors err fatal fail fails failed failing failure failures exception warning warn panic abort aborted aborting
  exit exited exits code status non zero returned return returns occurred unable invalid unexpected unknown expected
  missing found find exist exists open read reading write load resolve named name module package file files directory
  command line permission denied access operation permitted connection connect refused timed timeout request response
  cause caused traceback most recent call last test tests build process script type value property properties object
  undefined defined null none true false argument option syntax token assertion import require internal server http
  npm node python bash sh zsh make git get got received attribute function
  enoent eacces eperm econnrefused etimedout elifecycle errno typeerror valueerror keyerror syntaxerror referenceerror
  assertionerror runtimeerror importerror modulenotfounderror filenotfounderror attributeerror nameerror oserror
  错误 失败 报错 异常 无法 不能 没有 找不到 未找到 不存在 文件 目录 命令 权限 拒绝 连接 超时 执行 运行`.split(
    /\s+/,
  ),
)

const COMMON_CHINESE = [...COMMON].filter((word) => word > '\u3400').join('|')
const WORD = new RegExp(
  `[a-z0-9_]+(?:[.-][a-z0-9_]+)*|${COMMON_CHINESE}|(?:(?!${COMMON_CHINESE})[\\u3400-\\u9fff])+`,
  'g',
)
/** Line numbers, counts, versions, durations and hashes. */
const VARYING = /^v?\d[\d._-]*[a-z]{0,3}$|^(?:0x|(?=.*\d))[\da-f-]{7,}$/

export const isSpecific = (word: string): boolean => !COMMON.has(word)

const pairsIn = (run: string): string[] =>
  Array.from({ length: Math.max(1, run.length - 1) }, (_, at) => run.slice(at, at + 2))

export function wordsIn(text: string): string[] {
  const plain = text
    .toLowerCase()
    // Colours.
    .replaceAll(/.\[[\d;]*m/g, '')
    // A file's place in an error says where it is this time.
    .replaceAll(/[^\s'"`(]+\.\w{1,5}(?::\d+:\d+|\(\d+,\d+\)|:\d+:(?= ))/g, ' ')
    .replaceAll(/(?<![\w.@/-])(?:~|\.{1,2}|[a-z]:)?(?:[/\\][\w.@-]+)*[/\\](?=[\w.@-])/g, ' ')
    .replaceAll(/(?:localhost|\d+(?:\.\d+){3}|::1?\]?):(\d{2,5})\b|\bport (\d{2,5})\b/g, ' port_$1$2')
    .replaceAll(/\b(?:status|code|http|error)[ :]+([1-5]\d\d)\b/g, 'code code_$1')
  return (plain.match(WORD) ?? [])
    .filter((word) => !VARYING.test(word))
    .flatMap((word) => (word > '\u3400' && isSpecific(word) ? pairsIn(word) : word))
}

const SUBJECT =
  /(?<![A-Za-z])['"‘]([^\s'"‘’]+)['"’]|`([\w-]+)[^`]*`|not found: (\S+)|([^\s:]+): (?:command not found|not found|No such file)|module named (\w+)|(\b[A-Z][A-Z\d]+_[A-Z\d_]+\b)/g

/** What a message says is missing, refused or wrong. The same message about something else is another error. */
export const subjectsIn = (text: string): string[] => [
  ...[...text.matchAll(SUBJECT)].flatMap((match) => wordsIn(match.slice(1).join(''))).filter(isSpecific),
  ...wordsIn(text).filter((word) => /^(?:port|code)_\d+$/.test(word)),
]

const CODE =
  /\b(?:ERR_[A-Z_]+|[A-Z]{1,4}-?\d{4,5}|(?:[A-Z]+[a-z]+){3,6}(?:Error|Exception))\b|(?<=\bcode:? '?|\bError: (?:\w+ )?)E[A-Z]{4,}\b/g

/** Codes such as `ERESOLVE` and `TS2742`, which name an error by themselves. */
export const codesIn = (text: string): string[] =>
  (text.match(CODE) ?? []).map((code) => code.toLowerCase()).filter(isSpecific)
