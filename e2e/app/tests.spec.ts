import { chmodSync } from 'node:fs'
import { delimiter } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect } from '@playwright/test'
import { jsonLines, SAMPLES } from '#support/agent-samples.ts'
import { expectAccessible } from './support/accessibility.ts'
import { expectNoEnglish } from './support/language.ts'
import { test } from './support/model.ts'
import { MODEL, openTests, sailor, section, simulate, writeCases } from './support/tests-tab.ts'

const IN_LIBRARY = '.skills-manager/skills/greet'

const greeting = (name: string) => ({ id: name, prompt: `Greet ${name}`, checks: { outputMatches: 'Ahoy' } })

const TRIGGERS = [
  { query: 'greet our new colleague', should_trigger: true },
  { query: 'wave at the visitors', should_trigger: true },
  { query: 'sort this list', should_trigger: false },
]

const AGENT_OUTPUT = JSON.stringify({
  type: 'result',
  subtype: 'success',
  is_error: false,
  num_turns: 1,
  total_cost_usd: 0,
  result: 'Ahoy',
})

test('lint runs after each save, leads to the line, and fixes through the plan', async ({ app, home }) => {
  const page = await openTests(app, undefined, 'Read [the guide](references/guide.md).')
  const lint = section(page, 'Lint')
  await expect(lint).toContainText('references/guide.md, which does not exist')
  await expect(section(page, 'Trigger')).toContainText('No trigger cases yet')
  await expect(section(page, 'Behaviour').getByRole('button', { name: 'Run…' })).toBeDisabled()
  await expectAccessible(page)

  await app.press('SKILL.md:6', lint)
  await expect(app.panel.locator('.cm-activeLineGutter')).toHaveText('6')
  await page.keyboard.insertText('TODO: shorten this.\n\n')
  await app.press('Review change…')
  await app.dialog.getByRole('textbox').fill('A reminder')
  await app.finish('Confirm')
  const strip = page.getByRole('list', { name: 'Lint findings' })
  await expect(strip).toContainText('A TODO is left here')
  await expectAccessible(page)

  home.write(`${IN_LIBRARY}/references/Guide.md`, 'Be brief.\n')
  await expect(strip).toContainText('is spelt')
  await app.open('greet', 'Tests')
  await app.press('Fix…', lint)
  await expect(app.dialog).toContainText('references/Guide.md')
  expect(home.read(`${IN_LIBRARY}/SKILL.md`)).toContain('references/guide.md')
  await app.dialog.getByRole('textbox').fill('Letter case')
  await app.finish('Fix')
  await expect(lint).not.toContainText('is spelt')
  expect(home.read(`${IN_LIBRARY}/SKILL.md`)).toContain('references/Guide.md')
})

test('strict lint makes an error of what only some clients reject', async ({ app, home }) => {
  home.write(
    'source/odd/SKILL.md',
    '---\nname: odd\ndescription: Use for odd tasks.\ncolour: red\n---\n\nSteps.\n',
  )
  const page = await app.startWith({})
  await app.open('odd', 'Tests')
  const finding = section(page, 'Lint').getByRole('listitem').filter({ hasText: 'colour' })
  await expect(finding.getByLabel('Warning')).toBeVisible()
  await page.getByRole('switch', { name: 'Strict' }).click()
  await expect(finding.getByLabel('Problem')).toBeVisible()
})

test('a trigger run shows its plan first, then who stole each miss', async ({ app, model }) => {
  const { env, requests } = await model(sailor)
  writeCases(app, [], TRIGGERS)
  const page = await openTests(app, env)
  const trigger = section(page, 'Trigger')
  await app.press('Run…', trigger)
  await expect(app.dialog.getByRole('region')).toContainText(
    /claude-haiku-4-5.*3 model calls.*About \$0\.00\d/,
  )
  await app.dialog.getByLabel('Cost cap').fill('free')
  await expect(app.dialog.getByRole('button', { name: 'Run' })).toBeDisabled()
  await app.dialog.getByLabel('Cost cap').fill('0.25')
  await expect(app.dialog).toContainText('Stops at$0.25')
  await expectAccessible(page)
  expect(requests).toEqual([])
  await app.finish('Run')
  await expect(trigger).toContainText('Precision100%Recall50%')
  await expect(trigger.getByRole('listitem')).toHaveText(/wave at the visitors.*wave was picked instead/)
  await expect(trigger).toContainText(/\$0\.000\d for 360 tokens/)

  await app.press('Run…', trigger)
  await app.dialog.getByRole('checkbox', { name: 'offline matcher' }).check()
  await expect(app.dialog).toContainText('No cost')
  await app.finish('Run')
  await expect(trigger).toContainText('Offline matcher')
  await expect(section(page, 'Past runs').getByRole('listitem')).toHaveCount(2)
  expect(requests).toHaveLength(3)
})

test('offline, a paraphrase is inconclusive and no miss', async ({ app }) => {
  writeCases(app, [], [...TRIGGERS.slice(0, 1), { query: 'welcome the guests', should_trigger: true }])
  const page = await openTests(app)
  const trigger = section(page, 'Trigger')
  await app.press('Run…', trigger)
  await app.finish('Run')
  await expect(trigger.locator('.badge').first()).toHaveText('Inconclusive')
  await expect(trigger.getByRole('listitem').filter({ hasText: 'welcome' })).toContainText('cannot settle')
  await expect(trigger).toContainText('Recall≥ 50%')
})

test('behaviour tells a pass, a fail and an error apart, with evidence', async ({ app, model }) => {
  const { env } = await model((request) =>
    request.prompt.includes('Cy') ? { status: 400 } : sailor(request),
  )
  writeCases(app, [greeting('Al'), { ...greeting('Bo'), assertions: ['It names Bo'] }, greeting('Cy')])
  const page = await openTests(app, env)
  await simulate(app, 'Behaviour')
  await app.finish('Run')
  const result = (name: string) => section(page, 'Behaviour').getByRole('listitem', { name })
  await expect(result('Al').locator('.badge')).toHaveText('Passed')
  await expect(result('Bo')).toContainText('FailedIt names BoNo name is given')
  await expect(result('Bo').getByLabel('Output')).toHaveText('Ahoy <b>there</b>')
  await app.press('Details', result('Cy'))
  await expect(result('Cy').locator('.badge.warning')).toHaveText('Error')
  await expect(result('Cy')).toContainText('says nothing about the skill')
  await expectAccessible(page)
})

test('saved runs are graded from a folder, with no model', async ({ app, home }) => {
  writeCases(app, [greeting('Al'), greeting('Bo')])
  home.write('runs/Al.json', AGENT_OUTPUT)
  const page = await openTests(app)
  await app.press('Run…', section(page, 'Behaviour'))
  await app.dialog.getByRole('radio', { name: 'Saved runs' }).check()
  await expect(app.dialog.getByRole('button', { name: 'Run' })).toBeDisabled()
  await app.willChoosePath(home.path('runs'))
  await app.dialog.getByRole('button', { name: 'folder' }).click()
  await app.finish('Run')
  await expect(section(page, 'Behaviour').getByRole('listitem')).toHaveText([
    /^PassedAl/,
    /^ErrorBo.*Bo\.jsonl/,
  ])
})

test('a run goes on behind another tab, and can be stopped', async ({ app, model }) => {
  const { env, requests } = await model((request) =>
    request.prompt.includes('Bo') ? new Promise(() => {}) : sailor(request),
  )
  writeCases(app, [greeting('Al'), greeting('Bo')])
  const page = await openTests(app, env)
  await simulate(app, 'Behaviour')
  await app.finish('Run')
  await expect.poll(() => requests.length).toBe(3)
  await app.open('greet', 'Files')
  await expect(page.locator('.sidebar').getByRole('button', { name: 'Stop' })).toBeVisible()
  // A dialog offers to stop only what was begun in it.
  await app.useMenuBar('match')
  await expect(app.dialog.getByRole('combobox')).toBeVisible()
  await expect(app.dialog.getByRole('button', { name: 'Stop' })).toHaveCount(0)
  await page.keyboard.press('Escape')
  await app.open('greet', 'Tests')
  await expect(app.panel).toContainText('1 of 2')
  await expect(page.getByRole('button', { name: 'Run all…' })).toBeDisabled()
  await app.press('Stop', app.panel)
  await expect(app.panel).toContainText('Stopped.')
  await expect(section(page, 'Behaviour')).toContainText('2 cases, not run yet')
})

test("a third party's cases are shown in full before they first run", async ({ app, home, model }) => {
  const { env, requests } = await model(sailor)
  home.skill('theirs/greet', 'Say Ahoy.')
  writeCases(
    app,
    [{ ...greeting('Al'), prompt: 'Greet Al, then <i>leave</i>', files: ['evals/guests.txt'] }],
    undefined,
    'theirs/greet',
  )
  home.write('theirs/greet/evals/guests.txt', 'Al likes boats')
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Greet']]) home.git('theirs', ...args)
  await app.elsewhere(async (call) => {
    await call('skills.add', { source: pathToFileURL(home.path('theirs')).href, confirm: true })
    await call('settings.update', { testModel: MODEL })
  })
  const page = await app.startWith({ wave: undefined }, env)
  await app.open('greet', 'Tests')
  await simulate(app, 'Behaviour')
  await expect(app.dialog).toContainText('Greet Al, then <i>leave</i>')
  await expect(app.dialog).toContainText('Al likes boats')
  await expect(app.dialog.getByRole('button', { name: 'Run' })).toBeDisabled()
  await expectAccessible(page)
  expect(requests).toEqual([])
  await app.dialog.getByRole('checkbox', { name: 'I have read' }).check()
  await app.finish('Run')
  await expect(section(page, 'Behaviour').getByRole('listitem')).toContainText('Passed')
  await simulate(app, 'Behaviour')
  await expect(app.dialog).not.toContainText('Someone else wrote')
})

test('a check script is shown before it first runs, and an unknown field is named', async ({
  app,
  home,
  model,
}) => {
  const { env } = await model(sailor)
  writeCases(app, [
    { prompt: 'Greet Al', turns: 3, allowed_tools: ['Read'], checks: { script: 'evals/check.py' } },
  ])
  home.write('source/greet/evals/check.py', 'import sys\nprint("It said", sys.stdin.read())\n')
  const page = await openTests(app, env)
  await expect(page.getByText('Did you mean “max_turns”?')).toBeVisible()
  await simulate(app, 'Behaviour')
  await expect(app.dialog).toContainText('print("It said"')
  await expect(app.dialog.locator('footer')).toContainText('Read the cases')
  await expect(app.dialog.getByRole('button', { name: 'Run' })).toBeDisabled()
  await app.dialog.getByRole('checkbox', { name: 'I have read' }).check()
  await app.finish('Run')
  await expect(section(page, 'Behaviour').getByRole('listitem')).toContainText('Passed')
  await section(page, 'Behaviour').getByText('Details').click()
  await expect(section(page, 'Behaviour')).toContainText('It said Ahoy')
})

test('benchmarks give a conclusion, notice a new model and draw a trend', async ({ app, model }) => {
  const { env } = await model((request) =>
    request.model !== MODEL && request.tools.includes('Read') ? { text: 'Ahoy' } : sailor(request),
  )
  writeCases(app, ['Al', 'Bo', 'Cy', 'Di', 'Ed', 'Flo'].map(greeting))
  const page = await openTests(app, env)
  const benchmark = section(page, 'Benchmark')
  await simulate(app, 'Benchmark')
  await app.finish('Run')
  await expect(benchmark).toContainText('“With the skill” does better than “Without the skill”.')
  await expect(benchmark.getByRole('row', { name: 'Pass rate' })).toHaveText(/100%\d+% to 100%0%0% to \d+%/)

  await simulate(app, 'Benchmark')
  await app.dialog.getByLabel('Model', { exact: true }).fill('claude-sonnet-4-5')
  await app.dialog.getByRole('radio', { name: '5', exact: true }).check()
  await app.finish('Run')
  await expect(benchmark).toContainText('No clear difference')
  await expect(benchmark).toContainText(`from ${MODEL} to claude-sonnet-4-5`)
  await expect(benchmark.getByRole('img', { name: 'Pass rate over time' }).locator('circle')).toHaveCount(4)
  await expectAccessible(page)

  await app.elsewhere((call) => call('files.save', { id: 'greet', path: 'notes.md', text: 'Hi', base: null }))
  await expect(benchmark).toContainText('The skill has changed since this run')
  await simulate(app, 'Benchmark')
  await app.dialog.getByRole('combobox', { name: 'Compare with' }).selectOption('Iteration 1')
  await app.finish('Run')
  await expect(benchmark.getByRole('columnheader').last()).toHaveText('Iteration 1')

  await app.elsewhere((call) => call('settings.update', { language: 'zh-CN' }))
  await expect(section(page, '基准测试')).toContainText('没有明显差别')
  await expectNoEnglish(page)
})

test('a skill that the agent does as well without is flagged for retirement', async ({ app, home }) => {
  const output = jsonLines(SAMPLES['claude-code'].slice(0, -1)).replace('sample', 'greet')
  chmodSync(
    home.write('bin/claude', `#!/bin/sh\ncat > /dev/null\necho '${output}\n${AGENT_OUTPUT}'\n`),
    0o755,
  )
  writeCases(app, ['Al', 'Bo', 'Cy', 'Di', 'Ed', 'Flo'].map(greeting))
  const page = await app.startWith(
    { greet: undefined },
    { PATH: `${home.path('bin')}${delimiter}${home.env.PATH}`, SKILLS_MANAGER_OFFLINE: '' },
  )
  await app.open('greet', 'Tests')
  await app.press('Run…', section(page, 'Benchmark'))
  await app.dialog.getByRole('radio', { name: '5', exact: true }).check()
  await expect(app.dialog).toContainText(/Claude Code.*60 agent runs/)
  await expectAccessible(page)
  await app.finish('Run')
  await expect(section(page, 'Benchmark').locator('.notice.warning')).toContainText('could retire')

  await app.press('Run…', section(page, 'Behaviour'))
  await expect(app.dialog).toContainText('6 agent runs')
  await app.finish('Run')
  await expect(section(page, 'Behaviour').getByRole('listitem', { name: 'Flo' })).toContainText('Passed')
  await app.open('greet')
  await expect(app.panel).toContainText('Behaviour cases: 6 passed, 0 failed')
})

test('with only a local model no agent is preselected, and one that can read any file needs consent', async ({
  app,
}) => {
  writeCases(app, [greeting('Al')])
  const page = await app.startWith({ greet: undefined })
  await app.elsewhere((call) => call('settings.update', { testModel: 'ollama:mine' }))
  await app.open('greet', 'Tests')
  await app.press('Run…', section(page, 'Behaviour'))
  const run = app.dialog.getByRole('button', { name: 'Run', exact: true })
  await expect(app.dialog).toContainText('Choose an agent')
  await expect(app.dialog.getByRole('radio', { name: 'Claude Code' })).not.toBeChecked()
  await expect(run).toBeDisabled()

  await app.dialog.getByRole('radio', { name: 'Cursor' }).check()
  await expect(app.dialog).toContainText('Cursor can read any of your files')
  await expect(run).toBeDisabled()
  await app.dialog.getByRole('checkbox', { name: /I have read these cases/ }).check()
  await expect(run).toBeEnabled()
})

test('Run all stops at the first layer that fails', async ({ app, model }) => {
  const { env, requests } = await model(sailor)
  writeCases(app, [greeting('Al')], TRIGGERS)
  const page = await openTests(app, env)
  await app.press('Run all…')
  await app.dialog.getByRole('radio', { name: 'Simulated' }).check()
  await app.finish('Run')
  await expect(section(page, 'Report')).toContainText(/LintPassedTriggerFailedBehaviour.+Benchmark.+/)
  expect(requests).toHaveLength(TRIGGERS.length)
  await expectAccessible(page)
})

test('drafted cases are edited, and saved only through the plan', async ({ app, home, model }) => {
  const { env } = await model(() => ({
    shouldTrigger: ['say hello to Al'],
    shouldNotTrigger: ['sort this list'],
    behavior: [{ prompt: 'Greet Al', expectedOutput: 'A greeting', assertions: ['It says Ahoy'] }],
  }))
  let page = await openTests(app, env)
  await app.press('Draft cases…')
  await expect(app.dialog).toContainText(`SKILL.md is sent to ${MODEL}`)
  await app.press('Draft', app.dialog)
  await expect(app.dialog).toContainText('say hello to Al')
  await expectAccessible(page)
  await app.dialog.locator('.cm-content').fill(JSON.stringify(TRIGGERS))
  await app.finish('Cancel')
  page = await app.restart()
  await app.open('greet', 'Tests')
  await app.press('Review drafts')
  await app.press('Save…', app.dialog)
  await expect(page.locator('dialog')).toHaveCount(2)
  expect(home.has(`${IN_LIBRARY}/evals`)).toBe(false)
  await app.finish('Save')
  await expect(section(page, 'Trigger')).toContainText('3 cases, not run yet')
  await expect(section(page, 'Behaviour')).toContainText('1 case, not run yet')
  expect(JSON.parse(home.read(`${IN_LIBRARY}/evals/trigger_cases.json`))).toEqual(TRIGGERS)
})

test('set-up checks the machine, adds the tester and installs the hook', async ({ app, home }) => {
  home.git('repo', 'init')
  const page = await openTests(app)
  await app.press('Check', section(page, 'Set-up'))
  await expect(app.dialog).toContainText('Ready')
  await expect(app.dialog).toContainText('Not set up')
  await expectAccessible(page)
  await app.finish('Close')

  await app.press('Add…', section(page, 'Set-up'))
  await app.finish('Add')
  await expect(app.row('skill-tester')).toBeVisible()

  await app.willChoosePath(home.path('repo'))
  await app.press('Install…')
  await app.finish('Install')
  expect(home.read('repo/.git/hooks/pre-commit')).toContain('lint')
})

test('more options reach the run, and a bad one is named', async ({ app, model }) => {
  writeCases(app, [greeting('first'), greeting('second')])
  const { env, requests } = await model(sailor)
  const page = await openTests(app, env)
  await simulate(app, 'Behaviour')
  await app.dialog.getByText('More options').click()
  await app.dialog.getByLabel('Turn limit for a run').fill('0')
  await expect(app.dialog).toContainText('maxTurns')
  await app.dialog.getByLabel('Turn limit for a run').fill('5')
  await app.dialog.getByLabel('Only these cases').fill('second')
  await expectAccessible(page)
  await app.press('Run', app.dialog)
  await expect(section(page, 'Behaviour')).toContainText('Passed')
  expect(new Set(requests.map(({ prompt }) => prompt))).toEqual(new Set(['Greet second']))
})
