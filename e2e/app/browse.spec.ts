import { expect } from '@playwright/test'
import { writeClaudeTurn } from '#support/captures.ts'
import { test } from './support/app.ts'

test('the skills in use stand apart, and rows can be read with a skill open', async ({ app, home }) => {
  const long = 'a-rag-skill-with-a-name-that-fills-its-line'
  const description = 'Builds retrieval pipelines, from the chunks to the answers.'
  home.skill(`.claude/skills/${long}`, undefined, description)
  home.skill('.claude/skills/brag-sheet')
  writeClaudeTurn(home, Date.now(), [{ tool: 'Skill', input: { skill: 'brag-sheet' } }])
  const page = await app.startWith({ greet: undefined })
  await (await app.electron.browserWindow(page)).evaluate((window) => window.setContentSize(1280, 800))
  await expect(page.locator('.section-row')).toHaveText([/^In use 1/, /^Not used yet 2/])
  await expect(app.row(long).locator('.cell-tools')).toHaveText('Claude Code')

  await page.getByPlaceholder('Search skills').fill('rag')
  await expect(app.names).toHaveText([long, 'brag-sheet'])
  await expect(page.locator('.section-row')).toHaveCount(0)
  await app.open('brag-sheet')
  await expect(app.row(long).getByText('Not adopted')).toBeInViewport({ ratio: 1 })
  await expect(app.row(long).getByText('Builds retrieval')).toBeInViewport({ ratio: 0.4 })
})
