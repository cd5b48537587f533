import { readFileSync, readlinkSync } from 'node:fs'
import { isAbsolute, join, posix } from 'node:path'
import { MAX_TEXT_BYTES } from '#shared/limits.ts'
import type { ReadyFinding } from '#shared/model/ready.ts'
import type { Manifest } from '#shared/model/runnable.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { isSecretFile } from '#core/foundation/disk/content.ts'
import { isInside, isReadable, realPath } from '#core/foundation/disk/locate.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { walkTree } from '#core/foundation/trees/tree.ts'
import { commandsOf } from '#core/kernel/manifests/stored.ts'
import { isScript } from '#core/services/risks/scripts.ts'
import { BARE_MINIMUM } from '#core/features/runnable/execution/workplace.ts'
import { checkNode } from './node.ts'
import { absolutePathsIn } from './paths.ts'
import { checkPython } from './python.ts'
import type { PlaceOf } from './sample-set.ts'
import { finding, languageOf, placeIn, sourceOf, type Source, type TextFile } from './source.ts'

const NOT_RUN =
  /(?:^|\/)(?:(?:tests?|__tests__|evals|samples|\.github)\/|test_[^/]*\.py$|samples\.yaml$|package(?:-lock)?\.json$)|[._](?:test|spec|d)\.\w+$/
const SETTINGS = /\.(?:json|ya?ml|toml|ini|cfg|conf)$|^requirements\.txt$/i
const ALWAYS_GIVEN = [
  ...BARE_MINIMUM,
  ...'PATH TMPDIR TEMP TMP SKILL_DIR SKILL_DATA_DIR SKILL_REQUEST_ID SKILL_MODEL_URL'.split(' '),
]
const NAME = String.raw`(?:["'\x60](\w+)["'\x60]\s*[,)\]])?`
const VARIABLE = {
  python: new RegExp(String.raw`\b(?:environ\s*(?:\[|\.(?:get|pop)\()|getenv\()\s*${NAME}`, 'g'),
  node: new RegExp(
    String.raw`\bprocess\.env(?:(?:\?\.)?\[\s*${NAME}|\??\.(\w+)\b(?!\())|\{([^{}]*)\}\s*=\s*process\.env\b(?![.[])`,
    'g',
  ),
}

function variablesIn(source: Source, declared: string[]): ReadyFinding[] {
  if (source.language === 'other') return []
  return [...source.code.matchAll(VARIABLE[source.language])].flatMap((match) => {
    const place = placeIn(source, match.index)
    const listed = match[1] ?? match[2] ?? match[3]
    if (!listed) return finding('unknown', place, 'ready.computedVariable')
    if (/^\s*=(?!=)/.test(source.code.slice(match.index + match[0].length))) return []
    return listed
      .split(',')
      .flatMap((part) => /^\s*(\w+)/.exec(part)?.[1] ?? [])
      .filter((name) => !declared.includes(name))
      .map((name) => finding('error', place, 'ready.undeclaredVariable', { name }))
  })
}

/** A finding never repeats the secret. */
const secretsIn = (secrets: SkillSecrets, path: string): ReadyFinding[] =>
  [...new Set(secrets.alarmsInFile(path).map(({ at }) => at?.line))].map((line) =>
    line ? finding('error', { path, line }, 'ready.secret') : finding('error', { path }, 'ready.envFile'),
  )

/** What can be told from a skill's files, without running any. */
export async function checkFiles(ctx: Context, folder: string, manifest: Manifest, placeOf: PlaceOf) {
  const found: Record<'dependencies' | 'secrets' | 'paths', ReadyFinding[]> = {
    dependencies: [],
    secrets: [],
    paths: [],
  }
  const files: TextFile[] = []
  const entries = walkTree(folder)
  for (const [done, { path, stats }] of entries.entries()) {
    await ctx.job.step('testing', done, entries.length)
    const file = join(folder, path)
    if (isSecretFile(path)) found.secrets.push(finding('error', { path }, 'ready.envFile'))
    else if (stats.isSymbolicLink()) {
      if (isAbsolute(readlinkSync(file)) || !isInside(realPath(file), folder))
        found.paths.push(finding('error', { path }, 'ready.linkOutside'))
    } else if (stats.size > MAX_TEXT_BYTES || !isReadable(file))
      found.secrets.push(finding('unknown', { path }, 'ready.unreadable', { file: path }))
    else files.push({ path, text: decodeText(readFileSync(file)) })
  }

  const started = commandsOf(manifest)
    .flat()
    .map((word) => posix.normalize(word))
  const sources = files
    .filter(({ path, text }) => started.includes(path) || (!NOT_RUN.test(path) && !text.includes('\0')))
    .filter((file) => languageOf(file) !== 'other' || SETTINGS.test(file.path) || isCode(file, started))
    .map(sourceOf)
  const written = (language: Source['language']) => sources.filter((source) => source.language === language)

  const secrets = new SkillSecrets(ctx, folder)
  found.secrets.push(...files.flatMap(({ path }) => secretsIn(secrets, path)))
  found.paths.push(...sources.flatMap((source) => absolutePathsIn(source)))
  found.dependencies.push(
    ...checkPython(written('python'), files),
    ...checkNode(written('node'), files),
    ...sources.flatMap((source) => variablesIn(source, [...ALWAYS_GIVEN, ...manifest.executor.env])),
    ...written('other')
      .filter((source) => isCode(source, started))
      .map((source) => finding('unknown', source, 'ready.otherLanguage')),
  )
  const isOwnScript = (word: string): boolean => sources.some(({ path }) => path === posix.normalize(word))
  if (!commandsOf(manifest).every((words) => words.some(isOwnScript)))
    found.dependencies.push(finding('unknown', placeOf('executor', 'command'), 'ready.outsideCode'))
  return found
}

const isCode = ({ path, text }: TextFile, started: string[]): boolean =>
  !SETTINGS.test(path) &&
  (started.includes(path) || text.startsWith('#!') || isScript(posix.basename(path), 0))
