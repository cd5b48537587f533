import { readFileSync } from 'node:fs'
import { delimiter } from 'node:path'
import { expect } from 'vitest'
import { LIBRARY, startCore } from './core.ts'
import { Home, skillText } from './home.ts'
import { startModel, type ModelRequest } from './models.ts'
import { isEvaluator, isOptimiser, scriptedOptimizer } from './optimizer.ts'

export const ENTRY = `${LIBRARY}/deploy/SKILL.md`
export const BODY = 'Build the image.\n\nShip it.'
export const MODELS = { model: 'claude-haiku-4-5', judge: 'gpt-5.4' }

type Script = NonNullable<Parameters<typeof scriptedOptimizer>[0]>

/** A simulated agent that loads the skill, and does the job if `succeeds` says so of its text. */
export const agent =
  (succeeds: (text: string) => boolean) =>
  ({ messages }: ModelRequest) => {
    const loaded = messages.find(({ role }) => role === 'tool')?.content
    if (loaded === undefined) return { toolCall: { name: 'Skill', input: { skill: 'deploy' } } }
    return { text: succeeds(loaded) ? 'shipped' : 'stuck' }
  }
export const isCandidate = (text: string) => text.includes('Check the result')

/** Every case passes on a candidate, and none on the live text. */
export const GAIN = { otherwise: agent(isCandidate) }

/** A library with the skill `deploy`, and a scripted model to optimise it with. */
export async function setUp(
  script: Script = {},
  { cases = 0, triggers = [] as object[], text = '', gate = false } = {},
) {
  /** `answer` goes before the script, unless it returns nothing. */
  const model: { answer: (request: ModelRequest) => unknown } = { answer: () => undefined }
  const scripted = scriptedOptimizer(script)
  const { env, requests } = await startModel(
    async (request) => (await model.answer(request)) ?? scripted(request),
  )
  const home = new Home()
  const PATH = home.path('bin') + delimiter + home.env.PATH
  const core = startCore(home, { ...env, PATH, ANSWER: home.path('answer') })
  const { call, act } = core
  home.write('source/deploy/SKILL.md', text || skillText('deploy', BODY))
  const evals = Array.from({ length: cases }, (_, index) => ({
    id: `case-${index}`,
    prompt: `Ship the unseen service ${index}`,
    checks: { outputMatches: 'shipped' },
  }))
  if (cases > 0) home.write('source/deploy/evals/evals.json', JSON.stringify({ evals }))
  if (triggers.length > 0) home.write('source/deploy/evals/trigger.json', JSON.stringify(triggers))
  await act('skills.add', { source: home.path('source/deploy') })
  if (gate) {
    await act('zones.protect', { id: 'deploy', protect: false })
    await call('settings.update', { confidenceGate: true })
  }

  const live = () => readFileSync(home.path(ENTRY))
  const original = live()
  const begin = (options = {}, job = {}) =>
    call('optimize.start', { id: 'deploy', ...MODELS, ...options }, job)
  const untouched = async <Result>(running: Promise<Result>) => {
    try {
      return await running
    } finally {
      expect(live()).toEqual(original)
    }
  }
  return {
    ...core,
    model,
    requests,
    live,
    original,
    begin,
    /** However the run ends, the live SKILL.md must be byte for byte as it was. */
    start: (options = {}, job = {}) => untouched(begin(options, job)),
    resume: (options = {}) => untouched(call('optimize.resume', { run: 1, ...options })),
    proposals: async () => (await call('review.list', {})).filter((item) => item.kind === 'proposal'),
    asked: () => requests.map((each) => (isEvaluator(each) ? 'E' : isOptimiser(each) ? 'O' : '')).join(''),
  }
}
