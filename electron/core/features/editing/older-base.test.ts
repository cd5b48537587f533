import { expect, test } from 'vitest'
import { codesOf, refusal } from '#support/core.ts'
import { startTeam } from '#support/team.ts'

const ENTRY = 'deploy/SKILL.md'
const id = 'deploy'
const STALE = refusal('error.editedFromOlder', { authors: 'second' })
const ARRIVALS = {
  'a line': ['## Steps\n', '## Steps\n\nNever drop the database.\n'],
  'a principle': ['- Keep logs.\n', '- Keep logs.\n- Never drop the database.\n'],
  'a rewording': ['- Keep logs.', '- Keep logs. Never drop the database.'],
} as const

/** The first member has a copy from before the second's change arrived. */
async function afterArrival([from, to]: readonly [string, string], { datedToday = false } = {}) {
  const [a, b] = await startTeam().pair()
  if (datedToday) {
    await a.revise('Restart.', 'Restart.\n\nThen wait.')
    for (const each of [a, b]) await each.sync()
    await b.accept()
  }
  const old = a.read(ENTRY)
  await b.revise(from, to)
  for (const each of [b, a]) await each.sync()
  await a.accept()
  const revise = (text: string, more = {}) =>
    a.call('zones.revise', { id, text, reason: 'Mine', confirm: true, ...more })
  return { a, old, revise }
}

const withMine = (text: string) => text.replace('- Drain first.', 'Mine.\n\n- Drain first.')
const mergeOffered = (refused: Promise<unknown>) =>
  refused.then(
    () => expect.unreachable(),
    ({ details }) => ({ text: details.merged, base: details.current }),
  )

test.for(
  Object.entries(ARRIVALS).flatMap(([what, edit]) =>
    [false, true].map((datedToday) => ({ what, edit, datedToday })),
  ),
)(
  'an older copy does not erase $what that arrived meanwhile (dated today: $datedToday)',
  async ({ edit, datedToday }) => {
    const { a, old, revise } = await afterArrival(edit, { datedToday })
    const mine = `${old}Mine.\n`
    await expect(revise(mine)).rejects.toMatchObject(STALE)
    const { text, base } = await mergeOffered(revise(mine))
    await revise(text, { base })
    expect(a.read(ENTRY)).toMatch(/Never drop[^]*Mine/)
  },
)

test('a draft that was merged once still lacks what arrived, until its base says otherwise', async () => {
  const { a, old, revise } = await afterArrival(ARRIVALS['a line'])
  const { text, base } = await mergeOffered(revise(`${old}Mine.\n`))
  await revise(text, { base })
  const draft = `${old}Mine.\nMore.\n`
  await expect(revise(draft)).rejects.toMatchObject(STALE)
  await revise(draft, { base: a.read(ENTRY) })
  expect(a.read(ENTRY)).not.toContain('Never drop')
})

test.for([false, true])(
  'a draft can be merged again and again, and never drops what arrived (dated today: %s)',
  async (datedToday) => {
    const { a, old, revise } = await afterArrival(ARRIVALS['a line'], { datedToday })
    for (const end of ['Mine.\n', 'Mine.\nMore.\n', 'Mine.\nMore.\nLast.\n']) {
      const { text, base } = await mergeOffered(revise(old + end))
      await revise(text, { base, merged: true })
      expect(a.read(ENTRY)).toContain('Never drop')
      expect(
        a
          .read(ENTRY)
          .match(/^(?:Mine|More|Last|<<<<).*\n/gm)
          ?.join(''),
      ).toBe(end)
    }
  },
)

test('an older copy does not bring back a line that was removed, or overwrite a rewording', async () => {
  const removal = await afterArrival(['- Tell the team.\n', ''])
  await expect(removal.revise(withMine(removal.old))).rejects.toMatchObject(STALE)
  const { old, revise } = await afterArrival(['Keep logs.', 'Keep logs for a week.'])
  await expect(revise(old.replace('Keep logs.', 'Keep logs for a year.'))).rejects.toMatchObject({
    ...STALE,
    details: { clean: false },
  })
})

test.for([false, true])(
  'a line of the live text can be removed on purpose (dated today: %s)',
  async (datedToday) => {
    for (const edit of [ARRIVALS['a line'], ARRIVALS['a principle']]) {
      const { a, revise } = await afterArrival(edit, { datedToday })
      await revise(a.read(ENTRY).replace(/.*Never drop.*\n/, ''))
      expect(a.read(ENTRY)).not.toContain('Never drop')
    }
  },
)

test('a copy of the live text can drop or reword what arrived, with other edits', async () => {
  const line = await afterArrival(ARRIVALS['a line'])
  await line.revise(withMine(line.a.read(ENTRY).replace('Never drop the database.\n', '')))
  const principle = await afterArrival(ARRIVALS['a principle'])
  await principle.revise(principle.a.read(ENTRY).replace('Never drop the database.', 'Back up first.'))
  for (const { a } of [line, principle]) expect(a.read(ENTRY)).not.toContain('Never drop')
})

test('an unedited older copy asks, also for a mutable skill', async () => {
  const { a, old, revise } = await afterArrival(ARRIVALS['a line'])
  await a.act('zones.protect', { id, protect: false })
  expect(codesOf((await revise(old, { confirm: false })).plan.consents)).toEqual(['consent.undoesChange'])
})

test("one's own draft can be saved again and again without a question", async () => {
  const a = startTeam().member('first')
  await a.act('skills.create', { name: id, description: 'Deploys' })
  const start = a.read(ENTRY)
  for (const end of [
    'Wait a minute.',
    'Wait a minute.\nLook.',
    'Wait a minute.',
    'Wait a minute or two.',
    'Wait one minute or two.',
    'Ask before going on.',
    '',
  ])
    expect((await a.call('zones.revise', { id, text: `${start}${end}\n` })).status, end).toBe('applied')
})

test('a proposal from an older copy keeps what arrived, or is refused where they clash', async () => {
  const { a, old } = await afterArrival(ARRIVALS['a principle'])
  const propose = (text: string, more = {}) => a.act('proposals.add', { id, text, reason: 'Mine', ...more })
  const { diffs, notices } = await propose(`${old}Mine.\n`)
  expect(codesOf(notices)).toEqual(['notice.keptLaterChange'])
  expect(diffs[0]?.after).toBe(`${a.read(ENTRY)}Mine.\n`)
  expect((await propose(`${old}Yours.\n`, { base: old })).diffs[0]?.after).toContain('Never drop')
  expect((await propose(`${old}Yours.\n`, { base: a.read(ENTRY) })).diffs[0]?.after).not.toContain(
    'Never drop',
  )
  await expect(propose(old.replace('- Keep logs.\n', '- Keep logs.\n- Sleep.\n'))).rejects.toMatchObject(
    refusal('error.proposedFromOlder'),
  )

  await expect(a.act('proposals.approve', { proposal: 1, text: `${old}Other.\n` })).rejects.toMatchObject(
    refusal('error.proposedFromOlder'),
  )
  await a.act('proposals.approve', { proposal: 1 })
  expect(a.read(ENTRY)).toMatch(/Never drop[^]*Mine/)
})

test("an older copy of another file does not erase a teammate's line either", async () => {
  const [a, b] = await startTeam().pair()
  const save = (text: string) => a.call('files.save', { id, path: 'ports.md', text })
  await save('# Ports\n\n80\n\n8080\n')
  for (const each of [a, b]) await each.sync()
  b.write('deploy/ports.md', '# Ports\n\n22\n80\n\n8080\n')
  for (const each of [b, a]) await each.sync()
  await expect(save('# Ports\n\n80\n\n8080\n9000\n')).rejects.toMatchObject({
    ...STALE,
    details: { merged: '# Ports\n\n22\n80\n\n8080\n9000\n' },
  })
  const merge = await mergeOffered(save('# Ports\n\n80\n\n8080\n9000\n'))
  await a.call('files.save', { id, path: 'ports.md', ...merge, merged: true })
  await expect(save('# Ports\n\n80\n\n8080\n9000\n9001\n')).rejects.toMatchObject({
    ...STALE,
    details: { merged: '# Ports\n\n22\n80\n\n8080\n9000\n9001\n' },
  })
  expect((await save('Written afresh.\n')).status).toBe('applied')
})

test('a heading and a fence that both sides added are no sign of having seen the change', async () => {
  const block = (command: string) => `\n## Example\n\n\`\`\`sh\n${command}\n\`\`\`\n`
  const { old, revise } = await afterArrival(['## Steps\n', `## Steps\n${block('drain')}`], {
    datedToday: true,
  })
  await expect(revise(old + block('restart'))).rejects.toMatchObject(STALE)
})

test('an outside edit that was approved can be replaced from a copy of the live text', async () => {
  const a = startTeam().member('first')
  await a.install(id)
  a.write(ENTRY, `${a.read(ENTRY)}From outside.\n`)
  await a.act('zones.approve', { id, reason: 'Fine' })
  await a.act('zones.revise', {
    id,
    text: withMine(a.read(ENTRY).replace('From outside.\n', '')),
    reason: 'No',
  })
  expect(a.read(ENTRY)).not.toContain('From outside')
})
