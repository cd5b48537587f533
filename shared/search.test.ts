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

test('a whole word comes before the start of a word, and that before letters inside one', () => {
  const skills = [
    skill('brag-sheet', 'Keeps a record of your work'),
    skill('backups', 'Object storage'),
    skill('scoring', 'Scores answers with Ragas'),
    skill('embeddings', 'Leverages vectors for RAG.'),
    skill('rag-engineer', 'Builds retrieval'),
    skill('rag', 'Retrieval'),
  ]
  expect(searchSkills(skills, 'rag').map(({ id }) => id)).toEqual([
    'rag',
    'rag-engineer',
    'embeddings',
    'scoring',
    'brag-sheet',
    'backups',
  ])
})

test('words that stand together come first, with or without their hyphen, and equal matches keep their order', () => {
  const skills = ['review-of-code', 'review-my-code', 'deep-code-review'].map((id) => skill(id, ''))
  const ids = (search: string) => searchSkills(skills, search).map(({ id }) => id)
  expect(ids('code review')).toEqual(['deep-code-review', 'review-of-code', 'review-my-code'])
  expect(ids('code_review')).toEqual(['deep-code-review'])
})

test('Chinese words are found in any order, and English words among them are whole words', () => {
  const skills = [skill('brag', '写周报'), skill('a', '检查中文的文档，搭建RAG系统'), skill('b', '文档检查')]
  const ids = (search: string) => searchSkills(skills, search).map(({ id }) => id)
  expect(ids('文档检查')).toEqual(['b', 'a'])
  expect(ids('rag')).toEqual(['a', 'brag'])
})
