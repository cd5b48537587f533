import { expect, test } from 'vitest'
import { searchSkills } from './search.ts'

const skill = (id: string, description: string, tags: string[] = []) => ({ id, name: id, description, tags })
const SKILLS = [
  skill('notes', 'Writes a Review summary'),
  skill('code-review', 'Finds bugs', ['git']),
  skill('润色', '理顺中文技术文档'),
]
const found = (search: string) => searchSkills(SKILLS, search).map(({ id }) => id)

test('a match in the name comes before one in the description', () => {
  expect(found('review')).toEqual(['code-review', 'notes'])
})

test('every word must match, in any field', () => {
  expect(found(' bugs  git ')).toEqual(['code-review'])
  expect(found('bugs summary')).toEqual([])
})

test('Chinese words and full-width letters match', () => {
  expect(found('文档')).toEqual(['润色'])
  expect(found('ＧＩＴ')).toEqual(['code-review'])
})
