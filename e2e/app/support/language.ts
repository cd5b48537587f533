import { expect, type Page } from '@playwright/test'
import en from '#resources/locales/en/ui.json' with { type: 'json' }
import zh from '#resources/locales/zh-CN/ui.json' with { type: 'json' }

const chinese = new Set(Object.values(zh))
const english = new Set(
  Object.entries(en)
    .flat()
    .filter((text) => !chinese.has(text)),
)

export async function expectNoEnglish(page: Page) {
  const lines = (await page.locator('body').innerText()).split('\n')
  // A skill's own text stays in its language.
  const quoted = (await page.locator('.markdown').allInnerTexts()).flatMap((text) => text.split('\n'))
  expect(lines.filter((line) => english.has(line.trim()) && !quoted.includes(line))).toEqual([])
}
