import fs from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { expect, test } from 'vitest'
import { walkTree } from '#core/foundation/trees/tree.ts'
import { findRisks } from '#core/services/risks/find.ts'
import { referencePath } from '#support/reference.ts'

test('under 1% of the public skills have a serious finding', () => {
  const source = referencePath('data/skills')
  const skills = fs
    .readdirSync(source, { recursive: true, encoding: 'utf8' })
    .filter((file) => basename(file) === 'SKILL.md')
    .map((file) => join(source, dirname(file)))
    .map((folder) => ({
      name: relative(source, folder),
      risks: walkTree(folder).flatMap(({ path }) => findRisks(path, fs.readFileSync(join(folder, path)))),
    }))
  const held = skills.filter(({ risks }) => risks.some(({ severity }) => severity === 'serious'))
  const cautioned = skills.filter((skill) => skill.risks.length > 0 && !held.includes(skill))
  console.log(`${held.length} of ${skills.length} held, ${cautioned.length} more with cautions`)

  expect(skills).toHaveLength(887)
  expect(held.length / skills.length).toBeLessThan(0.01)
  // Each of these pipes an installer from the web into a shell.
  expect(new Set(held.map(({ name }) => basename(name)))).toEqual(
    new Set(['environment-setup-guide', 'gitops-workflow', 'linkerd-patterns']),
  )
})
