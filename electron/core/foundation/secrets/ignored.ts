import { join, posix } from 'node:path'
import ignore, { type Ignore } from 'ignore'
import { LINUX } from '#core/foundation/base/platform.ts'
import { isReadable, targetAt } from '#core/foundation/disk/locate.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'

function rulesIn(folder: string): Ignore | undefined {
  const file = join(folder, '.gitignore')
  if (!targetAt(file)?.isFile()) return undefined
  // Rules that cannot be read may name anything.
  return ignore({ ignoreCase: !LINUX, allowRelativePaths: true }).add(
    (isReadable(file) ? textIfAny(file) : undefined) ?? '*',
  )
}

/**
 * Returns a test for what the `.gitignore` files in a skill's folder name. It takes a path within the skill, with
 * forward slashes, and with one at its end for a folder.
 */
export function ignoredIn(root: string): (path: string) => boolean {
  const rules = new Map<string, Ignore | undefined>()
  const answers = new Map<string, boolean>()
  const rulesAt = (folder: string): Ignore | undefined => {
    if (!rules.has(folder)) rules.set(folder, rulesIn(join(root, folder)))
    return rules.get(folder)
  }

  // As in git, nothing comes back out of an ignored folder, and the nearest file that names a path decides.
  function decide(path: string): boolean {
    const parent = posix.dirname(path)
    if (parent !== '.' && isIgnored(`${parent}/`)) return true
    for (let folder = parent; ; folder = posix.dirname(folder)) {
      const result = rulesAt(folder)?.test(folder === '.' ? path : path.slice(folder.length + 1))
      if (result?.ignored || result?.unignored) return result.ignored
      if (folder === '.') return false
    }
  }

  function isIgnored(path: string): boolean {
    const answer = answers.get(path) ?? decide(path)
    answers.set(path, answer)
    return answer
  }

  return isIgnored
}
