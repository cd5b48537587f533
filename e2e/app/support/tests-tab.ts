import { expect, type Page } from '@playwright/test'
import type { ModelRequest } from '#support/models.ts'
import type { App } from './app.ts'

export const MODEL = 'claude-haiku-4-5'

export const section = (page: Page, name: string) => page.getByRole('region', { name, exact: true })

export function writeCases({ home }: App, evals: unknown[], triggers?: unknown[], folder = 'source/greet') {
  home.write(`${folder}/evals/evals.json`, JSON.stringify({ skill_name: 'greet', evals }))
  if (triggers) home.write(`${folder}/evals/trigger_cases.json`, JSON.stringify(triggers))
}

/** Opens the Tests tab of `greet`, with the stand-in as the test model and the judge if `env` is given. */
export async function openTests(app: App, env?: Record<string, string>, body = 'Say Ahoy.') {
  if (env) await app.elsewhere((call) => call('settings.update', { testModel: MODEL, judgeModel: MODEL }))
  const page = await app.startWith({ greet: body, wave: undefined }, env)
  await app.open('greet', 'Tests')
  return page
}

export async function simulate(app: App, layer: string) {
  await app.press('Run…', section(app.page, layer))
  await app.dialog.getByRole('radio', { name: 'Simulated' }).check()
  await expect(app.dialog).toContainText('model call')
}

/** Loads the skill if it is offered, and only then knows the word. As a judge, it passes any answer with the word. */
export function sailor({ tools, messages, prompt, system }: ModelRequest) {
  if (system.includes('skill router')) return { skill: /"request":"(greet|wave)/.exec(prompt)?.[1] ?? null }
  if (system.includes('numbered assertions'))
    return { grades: [{ number: 1, evidence: 'No name is given', passed: false }] }
  if (!tools.includes('Read')) return { reasoning: 'They are alike', winner: 'tie' }
  if (tools.includes('Skill') && messages.length === 1)
    return { toolCall: { name: 'Skill', input: { skill: 'greet' } } }
  return { text: messages.at(-1)?.content.includes('Ahoy') ? 'Ahoy <b>there</b>' : 'Hello' }
}
