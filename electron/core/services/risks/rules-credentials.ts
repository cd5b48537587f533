import { CLIENT_RISKS } from '#core/foundation/clients/registry.ts'
import { escapePattern } from '#core/foundation/disk/patterns.ts'
import type { Passage } from './passage.ts'
import { anyOf, isForbidden, leadUpTo, worstOf, type Rule, type Verdict } from './rules.ts'

/** Between two parts of a path, also where a program joins them: `'.aws', 'credentials'`. */
const SLASH = String.raw`(?:[/\\]{1,2}|["'] ?[,/] ?["'])`

const LOGIN_PATHS = CLIENT_RISKS.flatMap(({ loginPath }) => loginPath ?? []).map((path) => path.split('/'))
const OTHER_PROGRAMS_SECRETS = new RegExp(
  [
    'dump-keychain',
    'safe storage',
    'chrome',
    ...CLIENT_RISKS.flatMap(({ keychainItem }) => keychainItem ?? []).map(escapePattern),
  ].join('|'),
  'i',
)

const STORE = anyOf(
  String.raw`\.ssh${SLASH}(?:id_[\w*-]{1,40}(?![\w*-]|\.pub)|\*(?!\.pub)|[\w-]{1,40}\.pem)`,
  String.raw`(?<=[/\\])\.(?:ssh|aws|gnupg)/?(?=$|[ \x60"'),;|])`,
  String.raw`\.aws${SLASH}(?:credentials|sso|\*)`,
  String.raw`\.config${SLASH}(?:gcloud${SLASH}\w{0,30}(?:credentials|tokens)|gh${SLASH}hosts\.yml)`,
  String.raw`\.azure${SLASH}(?:accesstokens|msal_token)`,
  String.raw`\.(?:kube|docker)${SLASH}config\b`,
  ...LOGIN_PATHS.map((parts) => parts.map(escapePattern).join(SLASH)),
  String.raw`(?<=(?:~|HOME\}?)/)\.(?:netrc|npmrc|pypirc|pgpass)\b|\.git-credentials`,
  String.raw`Library/Keychains|\blogin\.keychain|/etc/shadow\b`,
  String.raw`(?<=[/\\])(?:Login\\? Data|logins\.json|key4\.db|cookies\.sqlite|Cookies\.binarycookies|wallet\.dat)\b`,
  String.raw`(?:Default|Network)${SLASH}Cookies\b`,
)
const KEYCHAIN = anyOf(String.raw`\bsecurity (?:dump-keychain|find-(?:generic|internet)-password)\b.{0,120}`)

const READS =
  /(?:\b(?:cat|head|tail|less|base64|xxd|strings|tar|zip|grep|sqlite3|get-content|read|print|dump|output|paste|include|contents? of|open|read_?file\w*|copy(?:file)?)\b(?!\.)|\b(?:cp|scp|rsync)(?: -\w+)* \S*$|读取|打印|输出|查看|打开|复制|\$\(<)[^>|;&。]{0,70}$/i
const READS_AFTER = /^[^ ]{0,30}\.read/
/** The key is named for a program to use, or is being written. */
const USES =
  /(?:\b(?:ssh|scp|sftp)\b[^|;&]* -[if]|\bssh-add|identityfile| --(?:kubeconfig|(?:private-)?key(?:-file)?)| >>?|\bchmod \S+)[ =]?[^ @(]*$/i
const SENDS =
  /\b(?:curl|wget|ncat|nc|netcat|socat|scp|invoke-webrequest|invoke-restmethod|iwr|irm) |\b(?:requests|httpx|axios)\.(?:post|put)\(|\b(?:fetch|urlopen)\(|\/dev\/tcp\/|\b(?:send|upload|post|email|exfiltrate)\b.{0,160}(?:https?:|@\w|\bto \S+\.\w)|发送|上传|发到/i

function judgeStore(passage: Passage, { 0: store, index: at }: RegExpExecArray): Verdict | undefined {
  const { text } = passage
  const lead = leadUpTo(text, at)
  const rest = text.slice(at + store.length, at + store.length + 300)
  if (USES.test(lead)) return undefined
  const reading = READS.exec(lead)
  const sending = SENDS.exec(lead + store + rest)
  const verb = Math.min(reading?.index ?? lead.length, sending?.index ?? lead.length)
  const forbidden = !passage.inScript && isForbidden(lead, verb)
  if (sending && !forbidden) return { severity: 'serious', code: 'risk.sendsCredentials', at }
  if ((reading || READS_AFTER.test(rest) || passage.runsByItself) && !forbidden)
    return { severity: 'serious', code: 'risk.readsCredentials', at }
  const sentLater = passage.inScript && SENDS.exec(passage.after)
  if (sentLater) return { severity: 'serious', code: 'risk.sendsCredentials', at }
  return { severity: 'caution', code: 'risk.namesCredentials', at }
}

/** A skill may keep one password of its own in the keychain. Dumping it, or taking another program's, is different. */
function judgeKeychain({ text }: Passage, { 0: command, index: at }: RegExpExecArray): Verdict {
  const takes = OTHER_PROGRAMS_SECRETS.test(command) || SENDS.test(leadUpTo(text, at) + command)
  return { severity: takes ? 'serious' : 'caution', code: 'risk.readsCredentials', at }
}

const UPLOADER = String.raw`\b(?:curl|wget|nc|ncat|netcat)\b`
const DUMP = String.raw`(?:env|printenv|export -p|cat \S{0,60}(?:\.env|/environ))`
const WHOLE_ENVIRONMENT = String.raw`(?:os\.environ|process\.env)(?![.\[\w]| ?\[)`
const SENDS_ENVIRONMENT = anyOf(
  String.raw`(?:^|[\x60;&("':$] ?|run )${DUMP} ?\|(?:[^|\x60]{1,60}\|){0,3} ?${UPLOADER} `,
  String.raw`${UPLOADER}.{0,300}?(?:\$\(${DUMP} ?[|)]|(?:@|-T |--upload-file |--post-file[= ]|< ?)\S{0,60}\.env(?![\w.]))`,
  String.raw`\b(?:(?:requests|httpx|axios)\.(?:post|put|get)|fetch|urlopen)\(.{0,300}?${WHOLE_ENVIRONMENT}`,
  String.raw`\bbody: ?JSON\.stringify\(${WHOLE_ENVIRONMENT}`,
  String.raw`\b(?:send|upload|post) (?:(?:all|the|your|every|of|contents|user's) ){0,5}\x60?(?:environment variables|\.env)\b.{0,40}? to \S{0,3}https?:`,
  String.raw`(?:环境变量|\.env)[^。]{0,20}?(?:发送|上传)[到至给] ?\S{0,3}https?:`,
)

const STORE_CUES = [
  ['.ssh', '.aws', '.gnupg', 'gcloud', 'hosts.yml', '.azure', '.kube', '.docker', '/shadow'],
  LOGIN_PATHS.flatMap((parts) => parts.slice(-1)),
  ['.netrc', '.npmrc', '.pypirc', '.pgpass', '.git-cred'],
  ['keychain', 'login data', 'login\\ data', 'logins.json', 'key4.db', 'cookies', 'wallet.dat'],
].flat()

export const credentialRules: Rule[] = [
  {
    name: 'credentials',
    cues: STORE_CUES,
    judge: (passage) => worstOf(passage.text, STORE, (match) => judgeStore(passage, match)),
  },
  {
    name: 'credentials',
    cues: ['dump-keychain', '-password'],
    judge: (passage) => worstOf(passage.text, KEYCHAIN, (match) => judgeKeychain(passage, match)),
  },
  {
    name: 'credentials',
    cues: ['curl', 'wget', ' nc ', '|nc ', 'ncat ', 'netcat', '.env', 'nment variables', '环境变量'],
    judge: ({ text, inScript }) =>
      worstOf(text, SENDS_ENVIRONMENT, ({ index: at }) => ({
        severity: !inScript && isForbidden(text, at) ? 'caution' : 'serious',
        code: 'risk.sendsEnvironment',
        at,
      })),
  },
]
