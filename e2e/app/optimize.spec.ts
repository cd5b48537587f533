import { once } from 'node:events'
import { expect } from '@playwright/test'
import { cliFor } from '#support/cli.ts'
import { parrotOf, type ModelRequest } from '#support/models.ts'
import { addedIn, FEEDBACK, isEvaluator, isOptimiser, scriptedOptimizer } from '#support/optimizer.ts'
import { expectAccessible } from './support/accessibility.ts'
import type { App } from './support/app.ts'
import { expectNoEnglish } from './support/language.ts'
import { test } from './support/model.ts'

const MODEL = 'claude-haiku-4-5'
const METHOD = '.skills-manager/skills/greet/SKILL.md'

const parrot = parrotOf('greet')

/** Keeps the model's answers back until the test lets them go. */
class Holds {
  readonly #held = new Map<(request: ModelRequest) => boolean, PromiseWithResolvers<void>>()

  hold(kind: (request: ModelRequest) => boolean) {
    const held = Promise.withResolvers<void>()
    this.#held.set(kind, held)
    return () => held.resolve()
  }

  before(answer: (request: ModelRequest) => unknown) {
    return async (request: ModelRequest) => {
      for (const [kind, { promise }] of this.#held) if (kind(request)) await promise
      return answer(request)
    }
  }
}

const isAgent = ({ tools }: ModelRequest) => tools.includes('Skill')
const pipelineOf = ({ page }: App) => page.getByRole('region', { name: 'Pipeline' })
const stagesOf = (app: App) => pipelineOf(app).locator('.stages .hint')

async function openImprove(app: App, env: Record<string, string>, checks: Record<string, string>) {
  const evals = Object.entries(checks).map(([id, outputMatches]) => ({
    id,
    prompt: `Greet the ${id}`,
    checks: { outputMatches },
  }))
  app.home.write('source/greet/evals/evals.json', JSON.stringify({ skill_name: 'greet', evals }))
  await app.elsewhere((call) => call('settings.update', { testModel: MODEL }))
  const page = await app.startWith({ greet: 'Say Ahoy.' }, env)
  await app.open('greet', 'Improve')
  return page
}

test('the pipeline shows each stage live, outlasts its tab, resumes, and ends in Review', async ({
  app,
  home,
  model,
}) => {
  const holds = new Holds()
  const [evaluated, optimised, tested] = [
    holds.hold(isEvaluator),
    holds.hold(isOptimiser),
    holds.hold(isAgent),
  ]
  const { env, requests } = await model(
    holds.before(scriptedOptimizer({ totals: [60, 72, 88], otherwise: parrot })),
  )
  const page = await openImprove(app, env, { captain: 'Ahoy', cook: 'Check the result' })
  const pipeline = pipelineOf(app)
  const before = home.read(METHOD)
  await expect(pipeline).toContainText('No runs yet')

  await app.press('Optimise…')
  await expect(app.dialog).toContainText(/Estimate.*\$0\.\d+.*Stops at\$5/)
  await expectAccessible(page)
  expect(requests).toEqual([])
  await app.finish('Start')
  await expect(stagesOf(app)).toHaveText(['Running', 'Waiting', 'Waiting', 'Waiting', 'Not run', 'Waiting'])

  evaluated()
  await expect(stagesOf(app)).toHaveText(['Done', 'Running', 'Waiting', 'Waiting', 'Not run', 'Waiting'])
  await expect(pipeline).toContainText(FEEDBACK)
  await app.press('Stop', app.panel)
  await expect(stagesOf(app).nth(1)).toHaveText('Paused')
  await app.press('Resume…')
  await app.finish('Resume')

  optimised()
  await expect(stagesOf(app)).toHaveText(['Done', 'Done', 'Done', 'Running', 'Not run', 'Waiting'])
  await expect(pipeline.locator('tbody tr')).toHaveText([
    /^Starting text\s*1515151560/,
    /^Round 1\s*1818181872/,
    /^Round 2 Best2222222288/,
  ])
  await expect(pipeline.locator('.diff-line.added').last()).toContainText(addedIn(2))
  await expectAccessible(page)

  await app.go('Activity')
  tested()
  await expect(app.toast).toContainText('Optimising greet has ended: Success')
  await app.press('Show', app.toast)
  await app.press('Dismiss', app.toast)
  await expect(stagesOf(app)).toHaveText(['Done', 'Done', 'Done', 'Done', 'Not run', 'Done'])
  await expect(pipeline).toContainText(/Success.*Run 1.*sec.*\$0\.\d+/)
  await expect(pipeline.locator('.regression')).toContainText('50% → 100%')
  await expectAccessible(page)
  expect(home.read(METHOD)).toBe(before)

  await pipeline.getByRole('button', { name: 'Review' }).click()
  await app.press('Approve…')
  await app.finish('Approve')
  expect(home.read(METHOD)).toContain(addedIn(2))

  await app.press('Dismiss', app.toast)
  await app.go('Settings')
  await page.getByLabel('Good enough as it is').fill('85')
  await page.keyboard.press('Enter')
  await page.getByRole('switch', { name: 'Confidence gate' }).click()
  await expect(page.getByRole('switch', { name: 'Confidence gate' })).toBeChecked()
  await app.go('Library')
  await app.press('Optimise…')
  await app.finish('Start')
  await expect(pipeline).toContainText('There is nothing to change')
  await app.press('Details', page.getByRole('listitem', { name: 'Run 1' }))
  await expect(page.getByRole('listitem', { name: 'Run 1' })).toContainText('waits there no longer')
  await app.elsewhere((call) => call('settings.update', { language: 'zh-CN' }))
  await expect(page.getByRole('tab', { name: '改进' })).toBeVisible()
  await expectNoEnglish(page)
})

test('a run from the command line is followed through a kill and an error to a failed test', async ({
  app,
  home,
  model,
}) => {
  const holds = new Holds()
  const optimised = holds.hold(isOptimiser)
  let broken = true
  const { env } = await model(
    holds.before(
      scriptedOptimizer({
        replace: () => [{ from: 'Say Ahoy.', to: addedIn(1) }],
        otherwise: (request) => (broken ? { status: 400, text: 'Out of <b>order</b>' } : parrot(request)),
      }),
    ),
  )
  await openImprove(app, env, { captain: 'Ahoy' })
  const pipeline = pipelineOf(app)
  const before = home.read(METHOD)

  const cli = cliFor(home, env).start('optimize', 'greet', '--yes')
  await expect(stagesOf(app).nth(1)).toHaveText('Running')
  await expect(app.panel).toContainText('started from the command line')
  await expect(app.panel.getByRole('button', { name: 'Optimise…' })).toBeDisabled()
  cli.kill('SIGKILL')
  await once(cli, 'exit')
  await expect(stagesOf(app).nth(1)).toHaveText('Paused')

  optimised()
  await app.press('Resume…')
  await app.finish('Resume')
  await expect(stagesOf(app).nth(3)).toHaveText('Error')
  await expect(pipeline).toContainText('Out of <b>order</b>')

  broken = false
  await app.press('Resume…')
  await app.finish('Resume')
  await expect(stagesOf(app)).toHaveText(['Done', 'Done', 'Done', 'Failed', 'Not run', 'Done'])
  await expect(pipeline).toContainText(/Test failed.*No change is offered/)
  expect(await app.elsewhere((call) => call('review.list', {}))).toEqual([])
  expect(home.read(METHOD)).toBe(before)
})

test('a run ends at its limit with a round thrown out, and the next is merged by the gate', async ({
  app,
  home,
  model,
}) => {
  let script = scriptedOptimizer({
    totals: [60, 50],
    otherwise: (request) => (request.messages.length === 1 ? parrot(request) : { text: 'Hm' }),
    replace: (round) => (round === 2 ? [{ from: 'No such words', to: 'Any' }] : undefined),
  })
  const { env } = await model((request) => script(request))
  const page = await openImprove(
    app,
    env,
    Object.fromEntries('a b c d e f'.split(' ').map((id) => [id, 'Check the result'])),
  )
  const pipeline = pipelineOf(app)
  await app.press('Optimise…')
  await app.finish('Start')
  await expect(pipeline).toContainText(/Iteration limit.*No change is offered.*thrown out.*Thrown out: /)
  await expectAccessible(page)

  await app.elsewhere(async (call) => {
    await call('zones.protect', { id: 'greet', protect: false, confirm: true })
    await call('settings.update', { confidenceGate: true })
  })
  script = scriptedOptimizer({ otherwise: parrot })
  await app.press('Optimise…')
  await app.finish('Start')
  await expect(pipeline).toContainText('the confidence gate merged the candidate')
  expect(home.read(METHOD)).toContain(addedIn(1))
})

test('a patrol is scheduled, runs when the app next opens, and says why it could not', async ({ app }) => {
  await openImprove(app, {}, { captain: 'Ahoy' })
  await app.press('Schedule…')
  await app.dialog.getByLabel('Days between runs').fill('3')
  await app.press('Continue', app.dialog)
  await app.finish('Save')
  await expect(app.page.getByRole('region', { name: 'Patrol' })).toContainText('Every 3 days')

  await app.electron.close()
  const page = await app.start({ PATH: app.home.mkdir('no-agents') })
  await expect(app.toast).toContainText('Patrol of greet: Error')
  await app.press('Show', app.toast)
  const patrol = page.getByRole('region', { name: 'Patrol' })
  await expect(patrol).toContainText(/Error.*claude is not installed/)
  await expectAccessible(page)
  await app.press('End patrol')
  await expect(patrol).not.toContainText('Every 3 days')
})
