import { expect, test } from 'vitest'
import { startCore } from '#support/core.ts'
import { WITH_MODEL } from '#support/embedding-model.ts'
import { Home } from '#support/home.ts'

const SKILLS = {
  'prose-editing': 'Improve the clarity, rhythm and readability of written text.',
  'dc-power-flow': 'Solve the DC power flow of an electric grid.',
  'code-simplification': 'Reduce the complexity of source files without changing what they do.',
  'kubernetes-manifests': 'Write deployments, services and config maps.',
  'migrate-dotnet8-to-dotnet9': 'Upgrade a project from .NET 8 to .NET 9.',
  'migrate-dotnet9-to-dotnet10': 'Upgrade a project from .NET 9 to .NET 10.',
  'golang-errors': 'Wrap and inspect errors in Golang.',
  'python-errors': 'Wrap and inspect errors in Python.',
  'postmortem-writing': 'Write a blameless postmortem after an incident.',
  会议纪要: '整理会议纪要，列出待办事项。',
}

async function startWith(env: object) {
  const core = startCore(new Home(), env)
  for (const [name, description] of Object.entries(SKILLS)) core.home.skill(`source/${name}`, '', description)
  await core.act('skills.add', { source: core.home.path('source'), skills: Object.keys(SKILLS) })
  const match = (text: string, options = {}) => core.call('agents.match', { text, ...options })
  return { ...core, match }
}

test.each([
  ['without', {}],
  ['with', WITH_MODEL],
])('abbreviations, versions, other forms of a word and Chinese are found %s the model', async (_, env) => {
  const { match } = await startWith(env)
  for (const [text, id] of [
    ['k8s', 'kubernetes-manifests'],
    ['simplify this code', 'code-simplification'],
    ['.NET 8 to 9', 'migrate-dotnet8-to-dotnet9'],
    ['move us from net9.0 to net10.0', 'migrate-dotnet9-to-dotnet10'],
    ['wrap these errors in Go', 'golang-errors'],
    ['帮我写一份故障复盘', 'postmortem-writing'],
    ['幫我寫一份故障復盤', 'postmortem-writing'],
    ['把会议纪要整理一下', '会议纪要'],
  ])
    expect((await match(text))[0]?.id, text).toBe(id)
})

test('meaning finds what words miss, and weak matches come only on request', async () => {
  const { match, call, act, home } = await startWith(WITH_MODEL)
  const text = 'make this paragraph flow better'
  expect(await match(text)).toEqual([])
  expect((await match(text, { closest: 3 }))[0]).toMatchObject({ id: 'prose-editing', weak: true })
  expect((await call('agents.search', { text, limit: 3 }))[0]).toMatchObject({ id: 'prose-editing' })
  expect((await match('take notes of our standup', { closest: 1 }))[0].id).toBe('会议纪要')
  expect(await match('zxqv', { closest: 3 })).toEqual([])

  // An agent's search does not wait for a new skill's vector, and finds it by its words.
  home.skill('source/walrus-feeding', '', 'Plan the feeding of walruses.')
  await act('skills.add', { source: home.path('source'), skills: ['walrus-feeding'] })
  expect((await call('agents.search', { text: 'feed the walruses', limit: 3 }))[0].id).toBe('walrus-feeding')
})

test("in Library's search, every skill that names the subject is a sure match", async () => {
  const { call, home } = await startWith({})
  const more = 'Design, template and package charts, with values for each environment'
  home.skill('.claude/skills/helm-charts', '', `${more} of a Kubernetes application.`)
  home.skill('.claude/skills/on-call', 'Kubernetes. '.repeat(20), 'Answer a page.')
  await call('app.scan', {})
  const found = await call('skills.search', { text: 'k8s' })
  expect(found.filter(({ weak }) => !weak).map(({ id }) => id)).toEqual([
    'kubernetes-manifests',
    'helm-charts',
  ])
})
