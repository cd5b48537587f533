// The direct dependencies that each kind of manifest names.
import { parse as parseToml } from 'smol-toml'
import { fields, list, parseFields, text } from '#core/foundation/transcripts/json.ts'

const keysOf = (...tables: unknown[]): string[] => tables.flatMap((table) => Object.keys(fields(table)))
const valuesOf = (table: unknown): unknown[] => Object.values(fields(table))
const captures = (source: string, pattern: RegExp): string[] =>
  Array.from(source.matchAll(pattern), (match) => match.slice(1).join(':'))
const withoutXmlComments = (source: string): string => source.replaceAll(/<!--[^]*?(?:-->|$)/g, '')

const requirement = (line: unknown): string[] =>
  /^\s*([a-z\d][\w.-]*)\s*(?:$|[[<>=!~;@(#])/i
    .exec(text(line) ?? '')
    ?.slice(1)
    .map((name) => name.replaceAll('_', '-')) ?? []

function pyproject(source: string): string[] {
  const { project, tool, 'dependency-groups': groups } = parseToml(source)
  const { dependencies, 'optional-dependencies': optional } = fields(project)
  const poetry = fields(fields(tool).poetry)
  const poetryGroups = valuesOf(poetry.group).map((group) => fields(group).dependencies)
  return [
    ...[dependencies, ...valuesOf(optional), ...valuesOf(groups)].flatMap(list).flatMap(requirement),
    ...keysOf(poetry.dependencies, poetry['dev-dependencies'], ...poetryGroups),
  ].filter((name) => name !== 'python')
}

function cargo(source: string): string[] {
  const manifest = parseToml(source)
  return [manifest, manifest.workspace, ...valuesOf(manifest.target)]
    .map(fields)
    .flatMap((table) => keysOf(table.dependencies, table['dev-dependencies']))
}

const tablesOf =
  (parse: (source: string) => Record<string, unknown>, ...names: string[]) =>
  (source: string): string[] => {
    const manifest = parse(source)
    return keysOf(...names.map((name) => manifest[name]))
  }

const READERS: [path: RegExp, read: (source: string) => string[]][] = [
  [/(?:^|\/)package\.json$/, tablesOf(parseFields, 'dependencies', 'devDependencies', 'peerDependencies')],
  [/(?:^|\/)composer\.json$/, tablesOf(parseFields, 'require', 'require-dev')],
  [/(?:^|\/)Pipfile$/, tablesOf(parseToml, 'packages', 'dev-packages')],
  [/(?:^|\/)pyproject\.toml$/, pyproject],
  [/requirements[\w-]*(?:\/[\w-]+)?\.(?:txt|in)$/, (source) => source.split('\n').flatMap(requirement)],
  [/(?:^|\/)Cargo\.toml$/, cargo],
  [/(?:^|\/)go\.mod$/, (source) => captures(source, /^(?:require)?[ \t]+(\S+) v\S+(?!.*indirect)/gm)],
  [/(?:^|\/)Gemfile$/, (source) => captures(source, /^[ \t]*gem[ (]+['"]([\w.-]+)/gm)],
  [/(?:^|\/)mix\.exs$/, (source) => captures(source, /^[ \t]*\{:(\w+),/gm)],
  [
    /(?:^|\/)pom\.xml$/,
    (source) =>
      captures(withoutXmlComments(source), /<groupId>([\w.-]+)<\/groupId>\s*<artifactId>([\w.-]+)/g),
  ],
  [
    /\.gradle(?:\.kts)?$|\.versions\.toml$/,
    (source) => captures(source.replaceAll(/^[ \t]*(?:\/\/|#).*/gm, ''), /['"]([\w.-]+:[a-z][\w.-]+)[:'"]/g),
  ],
  [
    /\.[cf]sproj$/,
    (source) =>
      captures(withoutXmlComments(source), /<(?:PackageReference\s+Include|Project\s+Sdk)="([\w.-]+)/g),
  ],
  [
    /(?:^|\/)pubspec\.yaml$/,
    (source) =>
      captures(source, /^(?:dev_)?dependencies:.*((?:\r?\n(?:[ #].*)?)*)/gm).flatMap((block) =>
        captures(block, /^ {2}(\w+):/gm),
      ),
  ],
]

/** Gives the reader for a path with forward slashes, if it is a manifest's. A reader may throw on a broken file. */
export const manifestReader = (path: string): ((source: string) => string[]) | undefined =>
  READERS.find(([pattern]) => pattern.test(path))?.[1]
