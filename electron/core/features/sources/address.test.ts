import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Refusal } from '#shared/errors.ts'
import { SEEDED, soupOf } from '#support/arbitraries.ts'
import { startCore } from '#support/core.ts'
import { repositoryKey } from '#core/kernel/skills/origin.ts'
import { addressOf, checkedFolder } from './address.ts'
import { readPasted } from './pasted.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'

/** With no git to run, reading an address can reach nothing. */
function reader() {
  const { context } = startCore()
  const ctx = { ...context, env: { PATH: context.paths.state } }
  return async (typed: string) => addressOf(ctx, readPasted(typed).source)
}

const name = fc.stringMatching(/^[a-z][a-z\d-]{0,8}$/)

test('every spelling of a repository gives the same address', async () => {
  const read = reader()
  const spelling = fc.constantFrom(
    '%',
    'github:%',
    'github.com/%',
    'https://www.github.com/%/',
    'https://github.com/%.git',
    'https://github.com/%?tab=readme',
    'https://github.com/%#readme',
    'npx skills add % -y',
    'https://skills.sh/%',
  )
  await fc.assert(
    fc.asyncProperty(name, name, name, name, spelling, async (owner, repository, ref, folder, form) => {
      const url = `https://github.com/${owner}/${repository}`
      const found = await read(form.replace('%', `${owner}/${repository}`))
      expect({ ...found, url: repositoryKey(found.url) }).toEqual({ kind: 'git', url, ref: null, within: '' })
      expect(await read(`${owner}/${repository}#${ref}:${folder}/SKILL.md`)).toEqual({
        kind: 'git',
        url,
        ref,
        within: folder,
      })
      expect(await read(`${url}/tree/${ref}`)).toEqual({ kind: 'git', url, ref, within: '' })
    }),
    { ...SEEDED, numRuns: 100 },
  )
})

test('any text is refused in words, or is an address that is no option and stays in its source', async () => {
  const read = reader()
  const start = fc.constantFrom(
    '',
    'a/b',
    'https://example.test/a/b',
    'file://',
    'ssh://',
    'git@example.test:',
    'npx skills add ',
  )
  const rest = soupOf(
    '/',
    '..',
    '#',
    ':',
    '-',
    '@',
    '%',
    '%2F',
    '%00',
    '\\',
    '?',
    ' ',
    '\0',
    'a',
    '.zip',
    '.git',
    'ext::',
    'tree',
  )
  await fc.assert(
    fc.asyncProperty(start, rest, fc.nat(12), async (head, tail, length) => {
      const found = await read(head + tail.slice(0, length)).catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error
      })
      if (!found) return
      expect(found.url).not.toMatch(/^-|^ext::|\p{Cc}/u)
      expect(found.ref ?? '').not.toMatch(/^-|\.\.|\s/)
      expect(found.within.split('/')).not.toContain('..')
      expect(found.within).not.toMatch(/^\/|\0/)
      expect(checkedFolder(found.within)).toBe(found.within)
    }),
    { ...SEEDED, numRuns: 2000 },
  )
})

test('a password never survives in an address that is shown', async () => {
  const password = fc.stringMatching(/^[\w@:%!$.~-]{0,12}$/)
  await fc.assert(
    fc.property(fc.constantFrom('https', 'http', 'ssh'), name, password, (scheme, user, secret) => {
      expect(withoutCredentials(`${scheme}://${user}:${secret}@example.test/a@b`)).toBe(
        `${scheme}://${scheme === 'ssh' ? `${user}@` : ''}example.test/a@b`,
      )
    }),
    SEEDED,
  )
})
