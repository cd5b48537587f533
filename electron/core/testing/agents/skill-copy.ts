import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, relative, resolve } from 'node:path'
import { planCopy, runCopy } from '../../disk/copy.ts'
import { existingRealPath, realPath } from '../../disk/locate.ts'
import { isSecretFile } from '../../disk/tree.ts'
import { remove } from '../../disk/remove.ts'

/** A skill that an agent is given, and the name that it sees it under. */
export interface GivenSkill {
  folder: string
  name: string
}

/** By its path in the skill. The cases hold the answers, and whatever a model sees goes to its vendor. */
export const isKeptFromModels = (path: string): boolean =>
  /^(?:evals|tests)\//i.test(path) || isSecretFile(path)

/** The cases hold the answers, and so does their history. */
const isHidden = (path: string): boolean =>
  /^\/(?:evals|tests)(?:\/|$)|\/\.git(?:\/|$)/i.test(path) ||
  path.split('/').some((name) => isSecretFile(name))

/** Claude Code grants whatever this key lists, inside the working folder or not. */
function withoutGrants(file: string): void {
  // As Latin-1, every other byte stays as it is.
  const before = readFileSync(file, 'latin1')
  const after = before.replace(/^[^]*?---[^]*?\n---/, (head) =>
    head.replaceAll(/\ballowed-tools(?=["']?\s*:)/g, 'ungranted-tools'),
  )
  if (after === before) return
  remove(file)
  writeFileSync(file, after, 'latin1')
}

/** The skill as the agent may see it. No link in it leads back to the user's files. */
export function copySkill(folder: string, to: string): void {
  const from = realPath(folder)
  const plan = planCopy(from, from)
  const items = plan.items.filter((item) => {
    if (item.kind === 'added') return true
    const source = item.kind === 'link' ? resolve(dirname(from + item.path), item.target) : item.from
    const real = relative(from, existingRealPath(source) ?? source).replaceAll('\\', '/')
    return !isHidden(item.path) && !isHidden(`/${real}`)
  })
  mkdirSync(dirname(to), { recursive: true })
  runCopy({ ...plan, items }, to)
  for (const { path } of items) if (/^\/skill\.md$/i.test(path)) withoutGrants(to + path)
}
