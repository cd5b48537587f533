import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { CONFIDENT, DEFAULT_MIN_CONFIDENCE } from '#shared/model/agents.ts'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import { everydayPrompts, smallPool } from '../../benchmarks/matching-data.ts'
import { answersFrom, hitAt1, reaching, shareRightAt } from '../../benchmarks/matching-quality.ts'

function startWithSkills() {
  const home = new Home()
  home.skill('source/pdf-forms', 'Use the form fields.', 'Fill in PDF forms and extract their tables.')
  home.skill('source/release-notes', 'Export as PDF.', 'Write release notes from the commit log.')
  const cli = cliFor(home)
  cli.ok('add', home.path('source'), '--yes')
  return { home, ...cli }
}

const idsOf = (matches: { id: string }[]) => matches.map(({ id }) => id)

test('match lists what fits, best first, and nothing when nothing does', () => {
  const { json, ok } = startWithSkills()
  expect(json('match', 'fill', 'this', 'PDF', 'form')).toMatchObject([
    { id: 'pdf-forms', words: ['fill', 'PDF', 'form'] },
  ])
  expect(idsOf(json('match', 'fill this PDF form', '--min-confidence', '0'))).toEqual([
    'pdf-forms',
    'release-notes',
  ])
  expect(idsOf(json('match', 'fill this PDF form', '--min-confidence', '0', '--limit', '1'))).toEqual([
    'pdf-forms',
  ])
  expect(ok('match', 'write the release notes')).toMatch(/^0\.\d\d +release-notes +write release notes/m)
  expect(json('match', 'yes, go ahead')).toEqual([])
  expect(ok('match', 'yes, go ahead')).toContain('No skill fits')
})

test('match sees an edit made outside', () => {
  const { home, json } = startWithSkills()
  expect(json('match', 'redact a scanned passport')).toEqual([])
  home.skill('.skills-manager/skills/pdf-forms', 'Steps.', 'Redact scanned passports.')
  expect(idsOf(json('match', 'redact a scanned passport'))).toEqual(['pdf-forms'])
})

test.each([[], ['pdf', '--lines'], ['pdf', '--min-confidence', '2'], ['pdf', '--limit', '0']])(
  'wrong usage exits 2: match %s %s %s',
  (...args) => {
    expect(cliFor(new Home()).run('match', ...args)).toMatchObject({
      code: 2,
      out: '',
      err: expect.stringContaining('error:'),
    })
  },
)

test('--lines answers each line as it arrives, and stops at a bad one by its number', async () => {
  const child = startWithSkills().start('match', '--lines')
  const [exit, errors] = [once(child, 'exit'), text(child.stderr)]
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  const ask = async (request: string) => {
    child.stdin.write(`${JSON.stringify(request)}\n`)
    return idsOf(JSON.parse((await answers.next()).value))
  }
  expect(await ask('fill this\nPDF form')).toEqual(['pdf-forms'])
  expect(await ask('')).toEqual([])
  child.stdin.write('not quoted\n')
  expect(await exit).toEqual([2, null])
  expect(await errors).toContain('line 3: expected one JSON string')
})

test.each([1, 3, 12, 20])(
  'with %d skills, a plain request is confident and everyday prompts get nothing',
  (size) => {
    const pool = smallPool()
    const skills = pool.skills.slice(0, size)
    const requests = pool.queries.filter(({ gold }) => skills.some(({ id }) => id === gold[0]))
    const answers = answersFrom(skills, [
      ...requests,
      ...everydayPrompts('fitting'),
      ...everydayPrompts('held-out'),
    ])
    const [plain, everyday] = [answers.slice(0, requests.length), answers.slice(requests.length)]
    expect(hitAt1(plain)).toBe(1)
    expect(shareRightAt(plain, CONFIDENT)).toBeGreaterThanOrEqual(0.9)
    expect(reaching(everyday, DEFAULT_MIN_CONFIDENCE)).toEqual([])
  },
)
