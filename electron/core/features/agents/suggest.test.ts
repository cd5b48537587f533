import { expect, test } from 'vitest'
import { startCore } from '#support/core.ts'
import { Audience } from './audience.ts'
import { suggestionsFor } from './suggest.ts'

test('a word or two of a card suggest nothing unasked, and several do', async () => {
  const { home, act, call, addSkills, context } = startCore()
  await addSkills('walrus', 'heron', 'lemur')
  for (const card of [
    { title: '格式化日期', solution: '数据库连接超时就先格式化日期再重跑迁移' },
    {
      title: 'Rename the variable',
      solution: 'Turn off prepared statements behind pgbouncer. Rename the variable.',
    },
  ])
    await act('cards.add', { id: 'walrus', card })
  const suggested = (prompt: string) =>
    suggestionsFor(new Audience(context, 'claude-code', home.root), prompt)

  for (const prompt of ['格式化这个文件', '格式化日期', 'rename this variable']) {
    expect(await call('agents.match', { text: prompt })).toMatchObject([{ id: 'walrus' }])
    expect(suggested(prompt)).toBe('')
  }
  for (const prompt of ['数据库连接超时', 'prepared statements fail behind pgbouncer', 'walrus tasks'])
    expect(suggested(prompt)).toContain('walrus')
})
