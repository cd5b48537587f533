/** What a password and a key are called in languages that have a script of their own. */
export const PASSWORD_LABELS = '密码|密碼|口令|パスワード|暗証番号|비밀번호|패스워드|암호|пароль'
export const KEY_LABELS = '密钥|密鑰|金鑰|令牌|權杖|トークン|APIキー|토큰|токен'

/** The last word of a secret's name. `token_url` and `password_file` name something else. */
export const NAME_END = new RegExp(
  String.raw`(?:pass(?:w(?:or)?d|phrase|code)?|pwd?|secret|token|key(?:[_-](?:base|data))?|(?<![a-z])sk|auth|credentials?|cookie|${PASSWORD_LABELS}|${KEY_LABELS})(?:_?\d{1,2}|[_-](?:prod(?:uction)?|staging|dev|live))?(?![A-Za-z\d_-])`,
  'gi',
)
export const NAME_START = /(?:[\w.-]{0,60}|(?:api|access|secret|private) )$/i
const PASSWORD = new RegExp(
  `(?:passw(?:or)?d|passphrase|passcode|(?:^|_|require|store|key|db|ssh)pass|(?:^|_)pwd?|${PASSWORD_LABELS})$`,
)
const KEY = new RegExp(
  `(?:secret|token|(?:api|access|account|secret|private|client|app|auth|master|license|signing|encryption|subscription|service|role|admin)_?key(?:_base|_data)?|${KEY_LABELS})$`,
  'i',
)
/** Often a secret, but as often the name of one. Only a random value counts. */
const MAYBE_KEY = /(?:_key|(?:^|_)(?:auth|credentials?|cookie))$/
/** Tokens of a parser or a page, keys that are public or only identify, and the names of secrets kept elsewhere. */
const NO_SECRET =
  /(?:^|_)(?:(?:page|next|continuation|cancellation|sync|max|min|[be]os|pad|unk|sep|cls|mask|stop|start|end|design|color|doc|file|folder|node|obj|wiki|sheet|spreadsheet|base|image|parent|minute|whiteboard)_token|(?:public|publishable|site|cache|primary|foreign|sort|partition|idempotency|object|image|file|s3|row|routing|storage|project|ssh)_key|(?:existing|pull|tls)_secret|(?:first|second|last|render|multi|single|one|two)_pass)$/

/** `bare` is `key` by itself, which mostly names an entry of a map. */
export type Role = 'password' | 'key' | 'maybe' | 'bare'

export function roleOf(name: string, isVariable: boolean): Role | undefined {
  const words = name
    .replaceAll(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replaceAll(/[ .-]/g, '_')
    .replace(/(?:_?\d+|_(?:prod(?:uction)?|staging|dev|live))$/, '')
  if (NO_SECRET.test(words)) return undefined
  // In capitals and by itself, it is more often a verdict or a shell's folder.
  if (['PASS', 'PWD'].includes(name)) return 'key'
  if (PASSWORD.test(words)) return 'password'
  if (KEY.test(words) || (isVariable && words.endsWith('_key'))) return 'key'
  if (/^(?:key|(?:\w+_)?sk)$/.test(words)) return 'bare'
  return MAYBE_KEY.test(words) ? 'maybe' : undefined
}
