import { expect, test, vi } from 'vitest'
import { IndexWriter } from '#core/services/matcher/index-writer.ts'
import { startCore } from '#support/core.ts'
import { subjectOf } from '../common/subject.ts'
import { withCompetition } from './competition.ts'

test('only listings that are new since the last test are indexed, and they rank as in a fresh index', async () => {
  const { home, context } = startCore()
  // All but the numbers are the same, so every request ends in ties.
  const write = (name: string, verb: string) =>
    home.skill(`repo/${name}`, 'Steps.', `${verb} PDF files, ${name}.`)
  const target = write('kit-0', 'Merge')
  for (const name of ['kit-3', 'kit-5', 'kit-7']) write(name, 'Merge')
  const added = vi.spyOn(IndexWriter.prototype, 'add')
  const answers = async () => {
    added.mockClear()
    return withCompetition(context, await subjectOf(context, target), ({ nearest, match }) =>
      ['merge pdf files', 'rotate my pdf files', 'kit 9 merge'].map((text) => [nearest(text), match(text)]),
    )
  }
  await answers()

  home.delete('repo/kit-3')
  write('kit-5', 'Rotate')
  write('kit-9', 'Merge')
  const continued = await answers()
  expect(added).toHaveBeenCalledTimes(2)
  expect(continued[0][0]).toMatchObject([{ name: 'kit-9' }, { name: 'kit-7' }, { name: 'kit-5' }])

  home.delete('.skills-manager/state/cache')
  expect(await answers()).toEqual(continued)
  expect(added).toHaveBeenCalledTimes(4)
})
