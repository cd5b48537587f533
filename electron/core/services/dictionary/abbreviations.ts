/** Short and other names that developers type, and the name that stands for them all. */
export const FULL_NAMES = new Map(
  `k8s kube kubectl=kubernetes, js jsx=javascript, ts tsx=typescript, py=python, rs=rust, rb=ruby, kt=kotlin,
  c# cs=csharp, f#=fsharp, c++=cpp, pg psql postgres=postgresql, mongo=mongodb, tf=terraform, gh=github, tg=telegram,
  gha=github actions, rn=react native, a11y=accessibility, i18n=internationalization, l10n=localization,
  o11y=observability, otel=opentelemetry, e2e=end to end, db dbs=database, repo repos=repository, pr prs=pull request,
  doc docs=documentation, config configs=configuration, env=environment, var vars=variable, dep deps=dependency,
  perf=performance, infra=infrastructure, prod=production, auth authn=authentication, authz=authorization,
  vuln vulns=vulnerability, pentest=penetration test, ml=machine learning, ppt pptx=powerpoint, xls xlsx=excel,
  ddd=domain driven design, tdd=test driven development, adr adrs=architecture decision record`
    .split(/,\s+/)
    .flatMap((group) => {
      const [short = '', full = ''] = group.split('=')
      return short.split(' ').map((each) => [each, full] as const)
    }),
)

/** Names that are everyday words too, where their spelling or their neighbours show them to be names. */
const DOTNET = /\.net\b|\b(?:dot)?net(?=\d)/gi
const GO =
  /(?<=[a-z,(] |[\u3400-\u9fff] ?)Go\b|(?<=\w\.|```|\b(?:in|idiomatic|using) )go\b|\b[Gg]o(?=\.mod\b| (?:1\.|code|concurren|service|project|package|mod|app\b|library|func|testing|vet\b))/g

export const withPlainNames = (text: string): string => text.replace(DOTNET, ' dotnet ').replace(GO, 'golang')

/** For the embedding model, which knows few abbreviations. */
export const spelledOut = (text: string): string =>
  text.replaceAll(/[a-z0-9+#]+/gi, (word) => {
    const full = FULL_NAMES.get(word.toLowerCase())
    return full ? `${word} ${full}` : word
  })
