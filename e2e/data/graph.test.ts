import fs from 'node:fs'
import type { Page } from '@playwright/test'
import { expect, onTestFinished, test } from 'vitest'
import { dateChange } from '#core/foundation/skill-text/dating.ts'
import { contractChanges } from '#core/services/graph/contract-changes.ts'
import { contractOf, hasContract } from '#core/services/graph/contract.ts'
import { startCore } from '#support/core.ts'
import { referencePath } from '#support/reference.ts'
import { App } from '../app/support/app.ts'

async function publicLibrary() {
  const started = startCore()
  await started.act('skills.add', { source: fs.realpathSync(referencePath('data/skills')) })
  return started
}

test('public skills have edges to those they refer to, and everyday names collect none by chance', async () => {
  const { call, addSkills } = await publicLibrary()
  const everyday = 'pdf test review deploy build search docs design data api 测试 审查 文档'.split(' ')
  await addSkills(...everyday)
  const { edges } = await call('graph.get', {})
  const dependentsOf = (id: string) =>
    edges.filter(({ to, kind }) => to === id && kind !== 'competes').map(({ from }) => from)

  expect(dependentsOf('lark-shared').length).toBeGreaterThan(19)
  expect(dependentsOf('tdd')).toContain('implement')
  expect(dependentsOf('pricing')).toContain('revops')
  expect(everyday.flatMap(dependentsOf)).toEqual([])
  for (const id of ['templates', 'scan', 'debugger', 'postgresql', 'graphql'])
    expect(dependentsOf(id).length, id).toBeLessThan(3)
})

test('rewording a public skill outside what it says of its output changes no contract', async () => {
  const { call } = await publicLibrary()
  let contracts = 0
  for (const { id, path } of await call('skills.list', {})) {
    const text = fs.readFileSync(`${path}/SKILL.md`, 'utf8').replaceAll('\r\n', '\n')
    const reworded = dateChange(text, text.replace('\n---\n', '\n---\n\nTake care.\n'), '2026-12-31')
    const [before, after] = [text, reworded].map((each) => contractOf(each, () => null))
    expect(contractChanges(before, after), id).toEqual([])
    contracts += Number(hasContract(before))
  }
  expect(contracts).toBeGreaterThan(100)
})

/** The labels that overlap another, or stick out of the window's side. */
const crowdedLabels = (page: Page) =>
  page.locator('.graph-node > *, .graph-diagram h3, .graph-group :is(h2, span)').evaluateAll((labels) => {
    const boxes = labels.map((label) => label.getBoundingClientRect())
    const overlap = (a: DOMRect, b: DOMRect) =>
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5 &&
      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.5
    return labels
      .filter(
        (_, index) =>
          boxes[index].right > innerWidth ||
          boxes.some((box, other) => other !== index && overlap(box, boxes[index])),
      )
      .map(({ textContent }) => textContent)
  })

test('no labels overlap in the groups, or around the busiest skills', async () => {
  const { home, call } = await publicLibrary()
  await call('settings.update', { onboarded: true })
  const app = new App(home)
  const page = await app.start()
  onTestFinished(() => app.electron.close())
  await app.go('Dependencies')

  for (const width of [1280, 900]) {
    await page.setViewportSize({ width, height: 800 })
    for (let group = 0; group < 4; group++) {
      const hub = page.locator('.graph-group').nth(group).getByRole('button').first()
      await hub.waitFor()
      expect(await crowdedLabels(page)).toEqual([])
      await hub.click()
      await page.getByRole('figure').waitFor()
      const more = page.getByRole('figure').getByRole('button', { name: /^Show .*more/ })
      while (await more.isVisible()) await more.click()
      expect(await page.locator('.graph-node').count()).toBeGreaterThan(5)
      expect(await crowdedLabels(page)).toEqual([])
      await app.press('All groups')
    }
  }
  expect(app.errors).toEqual([])
})
