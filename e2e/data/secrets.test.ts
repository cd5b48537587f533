import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { walkTree } from '#core/foundation/trees/tree.ts'
import { startCore } from '#support/core.ts'
import { referencePath } from '#support/reference.ts'

test('under 0.5% of the files of the public skills are held back as secrets', () => {
  const { context } = startCore()
  const source = referencePath('data/skills')
  const isHeld = new Map<string, boolean>()
  for (const entry of fs.readdirSync(source, { recursive: true, encoding: 'utf8' })) {
    if (basename(entry) !== 'SKILL.md') continue
    const folder = join(source, dirname(entry))
    const secrets = new SkillSecrets(context, folder)
    for (const { path } of walkTree(folder))
      isHeld.set(join(dirname(entry), path), secrets.alarmsInFile(path).length > 0)
  }
  const held = [...isHeld.keys()].filter((path) => isHeld.get(path))
  console.log(`${held.length} of ${isHeld.size} files held back:\n${held.join('\n')}`)

  expect(isHeld.size).toBeGreaterThan(2000)
  expect(held.length / isHeld.size).toBeLessThan(0.005)
  // A false alarm: the route `ForgotPassword: 'forgot-password'`.
  expect(held.map((path) => basename(path))).toEqual(['navigation-patterns.md'])
})
