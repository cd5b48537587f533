const words = (list: string): Set<string> => new Set(list.split(/\s+/))

/** A variable, a template, a call, a path or an address: the secret is somewhere else. */
const REFERENCE = [
  /^\$(?:[A-Z_][A-Z\d_]*|[a-z_]+\d?|[a-z]+(?:[A-Z][a-z]+)+|(?:[A-Z][a-z]+)+|\d)(?![A-Za-z\d_!@#$%^*])/,
  /\$[{(]|\$env:|\{\{|#\{|<%|%\(\w+\)s|^%\w+%$|^%[sdv]$|\{[\w.[\]'"]*\}|^<|^\[.*\]$|^\(.*\)$|^@\w+@$|^__\w+__$/,
  /^(?:process\.env|os\.(?:environ|getenv)|import\.meta|env|secrets|vars?|config|settings|self|this|data|local)[.:[(]\D/,
  /^(?:[~.]{0,2}\/(?:[a-z_.-][\w.-]*\/|[a-z_.-]+$)|[A-Za-z]:\\|[a-z][a-z\d+]*:\/\/|arn:|vault:|ENC[[(]|![A-Za-z]+(?: |$))/,
  /^[\w./-]+\.(?:json|ya?ml|txt|pem|key|env|md|p8|p12|py|[jt]s)$/,
  // The name of a variable.
  /^[A-Z]+\d{0,2}(?:_[A-Z]+\d{0,2})+$/,
]
const TO_FILL_IN =
  /your(?!self)|example|placeholder|change[-_ ]?(?:me|this|it|in)|replace|redacted|\d_HIDDEN|x{3}|\*{3}|\.{3}|…|•|[-_ ]here$|^(?:todo|insert|enter)(?:$|[-_ :])|你的|您的|请/i
const RANDOM_RUN = /(?=[A-Za-z]{0,15}\d)[A-Za-z\d]{16}/
const NO_VALUE =
  words(`true false yes no on off none null nil undefined empty required optional string str text
  number int integer bool boolean bytes any unknown object secretstr securestring varchar auto default inherit include omit
  same-origin read write basic bearer oauth oauth2 jwt enabled disabled prompt ask env keychain n/a tbd
  password passwd pass pwd passphrase secret token key apikey api_key api-key value passwort contraseña senha`)

/** What tutorials and tests make their passwords of. */
const EXAMPLE_WORDS = new RegExp(
  `^(?:${`passwords? passwd passphrase pass pwd secrets? tokens? keys? api access refresh auth bearer client jwt session csrf
    my the an? our some any new old current wrong bad in valid correct expired strong weak secure super very long short random plain
    test(?:ing)? demo dummy fake mock(?:ed)? sample dev(?:elopment)? local prod(?:uction)? default temp admin root user(?:name)? guest app db
    database postgres(?:ql)? mysql redis mongo minio grafana rabbitmq hash(?:ed)? encrypted value string text id name foo bar baz
    abc(?:def?)? def xyz qwerty sk pk live not real is for only
    123(?:4(?:5(?:6(?:7(?:8(?:90?)?)?)?)?)?)? 456 789 \\d`
    .split(/\s+/)
    .join('|')}){1,8}$`,
)
const LONGEST_EXAMPLE = 48

/** Stands for a secret, wherever it is written. */
export const isPlaceholder = (value: string): boolean =>
  NO_VALUE.has(value.toLowerCase()) ||
  /^(.)\1*$|^no[-_][a-z]+$|^[^\p{L}\p{N}]*$/u.test(value) ||
  (RANDOM_RUN.test(value) ? isPlaceholderToken(value) || value.includes('...') : TO_FILL_IN.test(value)) ||
  REFERENCE.some((pattern) => pattern.test(value))

/** For a vendor's token, which is random enough to hold any short word by chance. */
export const isPlaceholderToken = (token: string): boolean =>
  /example|placeholder|(?<![a-z\d])your|x{6}|0{12}/i.test(token)

/** Such as `SecurePass123!`. In a real file of settings it is a password all the same. */
export const isExample = (value: string): boolean =>
  value.length <= LONGEST_EXAMPLE && EXAMPLE_WORDS.test(value.toLowerCase().replaceAll(/[^\p{L}\p{N}]/gu, ''))

/** Neither a word nor a number, so it can be told from the text around it. */
export const isDistinctive = (value: string): boolean =>
  value.length >= 6 && /^[!-~]+$/.test(value) && /[A-Za-z]/.test(value) && /[\d!@#$%^&*+]/.test(value)
