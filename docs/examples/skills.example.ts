import { spawnSync } from 'node:child_process'
import { globSync } from 'node:fs'
import { dirname } from 'node:path'
import { describe, expect, test } from 'vitest'

const run = (...args: string[]): unknown =>
  JSON.parse(spawnSync('skills-manager', [...args, '--json'], { encoding: 'utf8' }).stdout)

describe.each(globSync('skills/*/SKILL.md').map((entry) => dirname(entry)))(
  '%s',
  { timeout: 120_000 },
  (skill) => {
    test('lint', () => {
      expect(run('lint', skill)).not.toContainEqual(expect.objectContaining({ severity: 'error' }))
    })

    test('trigger', ({ skip }) => {
      const cases = run('test', 'cases', skill) as { trigger: unknown[]; problems: unknown[] }
      expect(cases.problems).toEqual([])
      skip(cases.trigger.length === 0, 'It has no trigger cases yet.')
      // Without a model, most sound skills are inconclusive.
      expect(run('test', 'trigger', skill)).toMatchObject({
        verdict: expect.toBeOneOf(['pass', 'inconclusive']),
      })
    })
  },
)
