import { isBuiltin } from 'node:module'
import { parseJson } from '#shared/json.ts'
import type { ReadyFinding } from '#shared/model/ready.ts'
import { finding, matchesInCode, placeIn, type Source, type TextFile } from './source.ts'

const PACKAGE = 'package.json'
const PINNED = /^(?:npm:.+@)?[=v]?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$|#[\da-f]{40}$|^file:/
const IMPORT =
  /(?<![\w$.])(?:import|export)\b(?!\s+type\s+[^f])(?:[\w$*{},\s]{1,4000}?\bfrom)?\s*["']([^"'\n]+)["']/g
const IMPORT_CALL = /(?<![\w$.])(?:require|import)\s*\(\s*(?:["'`]([^"'`$\n]+)["'`]\s*[,)]|(?=(.*)))/g
const OWN_FILE = /__dirname|import\.meta|^["'`]\./

interface PackageFile {
  dependencies?: Record<string, unknown>
  optionalDependencies?: Record<string, unknown>
  /** Of a lock file. */
  packages?: Record<string, unknown>
}

const parsed = (file: TextFile | undefined) => parseJson(file?.text ?? '{}') as PackageFile | null | undefined

/** Imports against package.json and Node's own modules. A range counts as pinned if package-lock.json settles it. */
export function checkNode(sources: Source[], files: TextFile[]): ReadyFinding[] {
  const file = files.find(({ path }) => path === PACKAGE)
  const declared = parsed(file)
  if (!declared) return [finding('error', { path: PACKAGE }, 'ready.unreadable', { file: PACKAGE })]
  const locked = parsed(files.find(({ path }) => path === 'package-lock.json'))?.packages
  const versions = { ...declared.dependencies, ...declared.optionalDependencies }

  const unpinned = Object.entries(versions).flatMap(([name, version]) => {
    if (!file || PINNED.test(String(version)) || locked?.[`node_modules/${name}`]) return []
    const index = file.text.indexOf(`"${name}"`, file.text.search(/"(?:d|optionalD)ependencies"/))
    return finding('error', placeIn(file, index), 'ready.unpinned', { name })
  })

  const undeclared = sources.flatMap((source) =>
    [...matchesInCode(source, IMPORT), ...matchesInCode(source, IMPORT_CALL)].flatMap(
      ({ 1: specifier, 2: computed = '', index }) => {
        const place = placeIn(source, index)
        if (!specifier)
          return OWN_FILE.test(computed) ? [] : finding('unknown', place, 'ready.computedImport')
        if (/^(?:[./#]|node:)/.test(specifier) || isBuiltin(specifier)) return []
        const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/')
        return Object.hasOwn(versions, name)
          ? []
          : finding('error', place, 'ready.undeclared', { name, file: PACKAGE })
      },
    ),
  )
  return [...unpinned, ...undeclared]
}
