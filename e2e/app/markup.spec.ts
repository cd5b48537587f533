import { expect } from '@playwright/test'
import { writeClaudeTurn } from '#support/captures.ts'
import { skillText } from '#support/home.ts'
import { writeRunnable } from '#support/runnable.ts'
import { test } from './support/app.ts'
import { tourScreens, tourSkill } from './support/tour.ts'

/** Short enough for a tag, and it names where it was put. */
const markup = (place: string) => `<img src=x onerror=alert(1) data-planted>${place}<script>alert(2)</script>`
const PLACES = [
  'name',
  'description',
  'body',
  'principle',
  'card',
  'remark',
  'note',
  'tag',
  'preset',
  'reason',
  'release',
  'input',
  'output',
]

/** What a tab shows only after it has drawn the rest. */
const LATE: Record<string, string[]> = { method: ['body', 'principle'], cards: ['card', 'note'] }

test('script and HTML stay text on every screen', async ({ app, home }) => {
  const body = `${markup('body')}

<iframe src="about:blank" data-planted></iframe>

[link](javascript:alert(3)) ![picture](file:///planted.png) <a href="javascript:alert(4)" data-planted>a</a>

See ../plain/SKILL.md.

## Principles

1. ${markup('principle')}`
  const text = skillText('hostile', body, markup('description'))
  const source = writeRunnable(home, 'source/hostile', {
    manifest: { inputs: [{ name: 'text', type: 'string', description: markup('input') }] },
    handler: `return { msg: ${JSON.stringify(markup('output'))} }`,
  })
  home.write('source/hostile/SKILL.md', text)
  home.skill('source/plain')
  home.skill('source/nested', `${'>'.repeat(5000)} Deep`)
  home.write('source/named/SKILL.md', skillText(markup('name'), body))
  home.write('.claude/skills/found/SKILL.md', skillText(markup('name'), body, markup('description')))
  writeClaudeTurn(home, Date.now(), [{ tool: 'Skill', input: { skill: markup('used') } }])
  await app.elsewhere(async (call) => {
    const [id, confirm, said] = ['hostile', true, markup('card')]
    const card = {
      title: said,
      scenario: said,
      problem: said,
      rootCause: said,
      solution: said,
      antiPattern: said,
      source: said,
    }
    await call('skills.add', { source: `${source}/..`, confirm })
    await call('cards.add', { id, card, reason: markup('reason'), confirm })
    await call('notes.add', { id, text: markup('note'), confirm })
    // Or it would be folded away under the card that it resembles.
    for (const note of (await call('lessons.list', { id })).notes)
      await call('notes.mark', { note: note.id, slug: null, confirm })
    await call('skills.annotate', { ids: [id], addTags: [markup('tag')], note: markup('remark'), confirm })
    await call('presets.create', { name: markup('preset'), ids: [id], confirm })
    await call('releases.create', { id, tag: 'v1', notes: markup('release'), confirm })
    await call('proposals.add', { id, text: `${text}2. ${markup('proposal')}\n`, reason: markup('reason') })
    await call('settings.update', { onboarded: true })
  })

  const page = await app.start()
  const alerts: string[] = []
  page.on('dialog', (dialog) => alerts.push(dialog.message()))
  let shown = ''
  const look = async (stop: string) => {
    for (const place of LATE[stop] ?? []) await expect(app.panel).toContainText(markup(place))
    const live = page.locator(
      '[data-planted], body script:not([src]), [href^="javascript"], img[src*="planted"]',
    )
    expect(await live.count(), stop).toBe(0)
    shown += await page.locator('body').textContent()
    shown += (
      await page
        .locator('textarea')
        .evaluateAll((all) => all.map((each) => (each as HTMLTextAreaElement).value))
    ).join()
  }
  await tourScreens(app, look)
  await tourSkill(app, 'hostile', look, { runnable: true })

  await app.panel.getByRole('tab', { name: 'Run' }).click()
  await app.panel.locator('.segments').first().getByRole('radio').first().click()
  await app.press('Trust…', app.panel)
  await expect(app.dialog).toContainText('handler.')
  await look('trust')
  await app.finish('Trust')
  await app.press('Run', app.panel)
  await expect(app.panel.getByRole('region', { name: 'Result' })).toContainText(markup('output'))
  await look('result')

  await app.open('found')
  await expect(app.panel).toContainText(markup('description'))
  await look('found')
  await app.open('nested', 'SKILL.md')
  await expect(app.panel.locator('.markdown pre')).toContainText('>>>')
  await app.useMenuBar('palette')
  await page.keyboard.insertText('hostile')
  await page.getByRole('option', { name: 'hostile' }).first().waitFor()
  await look('palette')

  // Inline HTML in Markdown is set as code, tag by tag, which leaves the text whole.
  expect(PLACES.filter((place) => !shown.includes(markup(place)))).toEqual([])
  expect(alerts).toEqual([])
})
