/** How a file writes values. Settings need no quotes, code does, and prose is full of examples. */
export type Syntax = 'settings' | 'code' | 'prose'

const SETTINGS =
  /^(?:json[c5l]?|ya?ml|toml|ini|cfg|conf|cnf|config|properties|env\w*|xml|plist|tfvars|service|(?:ba|z|k|fi)?sh|shell|bat|cmd|dockerfile|makefile|dotenv|[ct]sv|har)$/
const CODE =
  /^(?:[cm]?[jt]sx?|javascript|typescript|py|python|ipynb|rb|ruby|go|rs|rust|java|kts?|kotlin|scala|groovy|gradle|cs|csharp|fs|vb|c|cc|cpp|h|hpp|m|swift|dart|php|pl|lua|r|exs?|sql|tf|hcl|psm?1|powershell|vue|svelte|sol|graphql)$/
const VARIABLES = /(?:^|\.)env(?:rc)?(?:[-_.]|$)|^\.[\w-]+$/
const SAMPLE = /(?:^|[-_.])(?:example|sample|template|tmpl|dist)s?(?:[-_.]|$)/
const TEST = /(?:^|[/_.-])(?:tests?|specs?|examples?)[/_.-]/i
const BACKUP = /(?:\.(?:bak|old|orig|backup|local)|~)$/

const nameOf = (path: string): string => path.toLowerCase().split(/[/\\]/).at(-1) ?? ''

/** By a file's extension, or the language of a fenced block. */
const syntaxNamed = (name: string): Syntax =>
  SETTINGS.test(name) ? 'settings' : CODE.test(name) ? 'code' : 'prose'

export function syntaxOf(path: string): Syntax {
  const name = nameOf(path).replace(BACKUP, '')
  const extension = name.split('.').at(-1) ?? ''
  if (/^(?:mdx?|markdown|rst|html?)$/.test(extension)) return 'prose'
  const syntax = syntaxNamed(extension)
  if (syntax !== 'prose') return syntax
  return VARIABLES.test(name) || /^(?:credentials|secrets?|settings)(?:\.txt)?$/.test(name)
    ? 'settings'
    : 'prose'
}

/** The syntax at each place of a text, asked for in order. A fenced block has its own. */
export function syntaxReader(text: string, path: string): (at: number) => Syntax {
  const own = syntaxOf(path)
  if (own !== 'prose') return () => own
  const fences = text.matchAll(/^[ \t>]{0,12}(?:```|~~~)[`~]{0,9} ?(\w*)/gm)
  let next: ReturnType<typeof fences.next> | undefined
  let open: string | undefined
  return (at) => {
    for (next ??= fences.next(); next.value && next.value.index < at; next = fences.next())
      open = next.value[1] || (open === undefined ? '' : undefined)
    return syntaxNamed(open?.toLowerCase() ?? '')
  }
}

/** Such as `.env.example` or a test, where a password like `secret123` is made up. */
export const isSample = (path: string): boolean =>
  SAMPLE.test(nameOf(path)) || (syntaxOf(path) === 'code' && TEST.test(path))

const CREDENTIAL_NAMES = [
  /^\.env(?:\.(?!example$).*)?$/,
  /\.(?:p12|pfx|p8|jks|jceks|keystore|bks|kdbx?|keychain(?:-db)?|keytab|ppk|key|tfstate|kubeconfig)$/,
  /^id_(?:rsa|dsa|ecdsa|ed25519)(?:[-_]\w+)?$/,
  /^(?:[._]netrc|\.npmrc|\.pypirc|\.pgpass|pgpass\.conf|\.git-credentials|\.htpasswd|kubeconfig)$/,
  /^\.(?:vault-token|dockercfg|s3cfg|mylogin\.cnf|credentials\.json)$/,
  /^(?:\.?cookies(?:\.(?:txt|json|sqlite|jar))?|cookie\.(?:txt|jar)|login data|logins\.json|key[34]\.db)$/,
  /^\.?(?:passw(?:or)?ds?|secrets?|(?:access[-_]|api[-_])?token|api[-_]?key)(?:\.(?:txt|pickle))?$/,
]
const CREDENTIAL_PATHS = /(?:^|[/\\])\.(?:aws[/\\]credentials|kube[/\\]config|docker[/\\]config\.json)$/i

/** A file that is secret as a whole, such as `.env` or a key store. Nothing of it may be shown to a model. */
export function isCredentialFile(path: string): boolean {
  const name = nameOf(path).replace(BACKUP, '')
  return CREDENTIAL_NAMES.some((pattern) => pattern.test(name)) || CREDENTIAL_PATHS.test(path)
}
