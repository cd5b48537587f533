import { join } from 'node:path'
import { TomlError } from 'smol-toml'
import { isReadable, peekFolder } from '#core/foundation/disk/locate.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { manifestReader } from './manifests.ts'
import { spacedWords, SUBJECTS, TELLING_FILES, UTILITIES, type Subject } from './subjects.ts'

/** One thing that a project is built with, and what shows that. */
export interface Part {
  subject: Subject
  /** False if the subject is only a dependency's name. */
  isKnown: boolean
  dependency?: string
  file?: string
}

const [MOST_FOLDERS, DEEPEST, MOST_MANIFEST_BYTES] = [300, 4, 500_000]
const NOT_ITS_OWN =
  /^(?:\.(?!github$).*|node_modules|vendor|third[_-]party|external|deps|venv|env|site-packages|Pods|dist|build|out|target|bin|obj|tmp|(?:__)?(?:fixtures?|testdata|examples?|samples?|templates?)(?:__)?)$/

/** Paths with forward slashes, the shallow ones first. That reaches a monorepo's packages, however they are declared. */
function pathsIn(project: string): string[] {
  const paths: string[] = []
  const folders = [{ prefix: '', depth: 0 }]
  for (const { prefix, depth } of folders) {
    const entries = peekFolder(join(project, prefix))
    // A repository inside it is another project.
    if (depth > 0 && entries.some(({ name }) => name === '.git')) continue
    for (const entry of entries) {
      paths.push(prefix + entry.name)
      const hasRoom = depth < DEEPEST && folders.length < MOST_FOLDERS
      if (hasRoom && entry.isDirectory() && !NOT_ITS_OWN.test(entry.name))
        folders.push({ prefix: `${prefix}${entry.name}/`, depth: depth + 1 })
    }
  }
  return paths
}

function dependenciesIn(project: string, path: string): string[] {
  const [read, file] = [manifestReader(path), join(project, path)]
  try {
    return read && isReadable(file) ? read(textIfAny(file, MOST_MANIFEST_BYTES) ?? '') : []
  } catch (error) {
    // A manifest in the middle of an edit names nothing for now.
    if (error instanceof TomlError) return []
    throw error
  }
}

function partsFor(dependency: string): Part[] {
  const known = SUBJECTS.filter(({ packages }) => packages.test(dependency))
  if (known.length > 0) return known.map((subject) => ({ subject, isKnown: true, dependency }))
  if (UTILITIES.test(dependency)) return []
  // A scope or a vendor names the product, as in @remotion/cli and livewire/livewire.
  const name = /^@?([\w-]+)\//.exec(dependency)?.[1] ?? dependency
  if (UTILITIES.test(name)) return []
  return [
    { subject: { name, weight: 0.9, terms: [spacedWords(name)], wider: [] }, isKnown: false, dependency },
  ]
}

/** What a project is built with, each subject once. */
export function readStack(project: string): Part[] {
  const paths = pathsIn(project)
  const dependencies = new Set(paths.flatMap((path) => dependenciesIn(project, path)))
  const shownByFiles = TELLING_FILES.flatMap(([pattern, name]): Part[] => {
    const file = paths.find((path) => pattern.test(path))
    const subject = SUBJECTS.find((each) => each.name === name)
    return file && subject ? [{ subject, isKnown: true, file }] : []
  })
  const parts = [...[...dependencies].flatMap(partsFor), ...shownByFiles]
  return [...Map.groupBy(parts, ({ subject }) => subject.terms[0]).values()].flatMap(
    (same) => same.find(({ isKnown }) => isKnown) ?? same.slice(0, 1),
  )
}
