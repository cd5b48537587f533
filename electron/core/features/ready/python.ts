import { posix } from 'node:path'
import type { ReadyFinding } from '#shared/model/ready.ts'
import { NAMESPACES, PACKAGES_OF, STANDARD_LIBRARY } from './python-names.ts'
import { finding, matchesInCode, placeIn, type Source, type TextFile } from './source.ts'

const REQUIREMENTS = 'requirements.txt'
const PINNED = /===?\s*[^\s*,;]+(?:$|[\s,;])|@[\da-f]{40}\b|#sha256=/
const IMPORT =
  /\b(?<=(?:^|[;:])[ \t]*)(?:from[ \t]+([\w.]+)[ \t]+import\b|import[ \t]+((?:\\\r?\n|[^;\n])+))/gm
const IMPORT_CALL = /\b(?:import_module|__import__)\(\s*(?:["']([\w.]+)["']\s*[,)])?/g
/** The rest of a `try` block, up to an `except` that expects the import to fail. */
const OPTIONAL =
  /^(?:.*\r?\n)(?:(?![ \t]*(?:try|except)\b).*\r?\n){0,10}[ \t]*except\b.*(?:Import|ModuleNotFound)Error/

const normal = (name: string): string => name.toLowerCase().replaceAll(/[-_.]+/g, '-')

function provides(requirement: string, module: string): boolean {
  const name = normal(module)
  const plain = requirement.replace(/-(?:binary|headless|cpu|gpu)$/, '')
  const usual = [name, `py${name}`, `python-${name}`, `${name}-python`, `${name}-py`]
  if (usual.includes(plain)) return true
  return Boolean(PACKAGES_OF.get(name)?.includes(plain) || NAMESPACES.get(name)?.test(plain))
}

/** Follows `-r`, and adds the packages' names to `names`. */
function checkRequirements(files: TextFile[], path: string, names: string[]): ReadyFinding[] {
  const lines = files.find((file) => file.path === path)?.text.split('\n') ?? []
  const others = files.filter((file) => file.path !== path)
  return lines.flatMap((written, index) => {
    const place = { path, line: index + 1 }
    const line = written.replace(/(?:^|\s)#.*/, '').trim()
    const included = /^(?:-r|--requirement)[\s=]*(\S+)/.exec(line)?.[1]
    if (included) {
      const file = posix.join(posix.dirname(path), included)
      return others.some((other) => other.path === file)
        ? checkRequirements(others, file, names)
        : finding('unknown', place, 'ready.unreadable', { file })
    }
    if (!line || /^-(?!e\b|-editable)/.test(line)) return []
    const name = (/#egg=([\w.-]+)/.exec(line) ?? /^(\w[\w.-]*)(?:$|[\s[=<>~!;@])/.exec(line))?.[1]
    if (name) names.push(normal(name))
    // What follows `;` compares the platform, and not the package.
    if (PINNED.test(line.replace(/;.*/, ''))) return []
    return name
      ? finding('error', place, 'ready.unpinned', { name })
      : finding('error', place, 'ready.unpinnedLink')
  })
}

/** Imports against requirements.txt, the standard library and the skill's own modules. */
export function checkPython(sources: Source[], files: TextFile[]): ReadyFinding[] {
  const required: string[] = []
  const unpinned = checkRequirements(files, REQUIREMENTS, required)

  // Code that changes the search path may import from any of its folders.
  const searched = sources.some(({ bare }) => /\bsys\.path\b/.test(bare))
    ? [...new Set(sources.flatMap(({ path }) => [posix.dirname(path), posix.dirname(posix.dirname(path))]))]
    : []
  const undeclared = sources.flatMap((source) => {
    const isOwn = (module: string): boolean =>
      ['.', posix.dirname(source.path), ...searched]
        .map((folder) => posix.join(folder, module))
        .some((own) => sources.some(({ path }) => path === `${own}.py` || path.startsWith(`${own}/`)))
    const imports = [...matchesInCode(source, IMPORT), ...matchesInCode(source, IMPORT_CALL)]
    return imports.flatMap(({ 1: one, 2: several, index }) => {
      const place = placeIn(source, index)
      const listed = one ?? several
      if (!listed) return finding('unknown', place, 'ready.computedImport')
      const isOptional = /[ \t]/.test(source.code[index - 1] ?? '') && OPTIONAL.test(source.code.slice(index))
      return listed
        .split(',')
        .flatMap((part) => /^[\s\\]*(\w+)/.exec(part)?.[1] ?? [])
        .filter((name) => !name.startsWith('_') && !STANDARD_LIBRARY.has(name) && !isOwn(name))
        .filter((name) => !required.some((requirement) => provides(requirement, name)))
        .map((name) =>
          finding(isOptional ? 'warning' : 'error', place, 'ready.undeclared', { name, file: REQUIREMENTS }),
        )
    })
  })
  return [...unpinned, ...undeclared]
}
