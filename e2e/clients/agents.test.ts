import { describe, expect, test } from 'vitest'
import { CLIENTS } from './clients.ts'
import { connectedSession, SKILLS } from './session.ts'

const CARD = {
  title: 'Deskew first',
  scenario: 's',
  problem: 'p',
  root_cause: 'r',
  solution: 'Rotate the scan',
  anti_pattern: 'a',
  source: 'o',
}

describe.each(CLIENTS)('$tool', (client) => {
  test('the linked preset, the Top N and a confident suggestion reach the model, until disconnect', async () => {
    const { cli, converse, readSettings, settingsBefore } = await connectedSession(client)

    const [idle] = await converse('Good morning')
    expect(idle).toContain('release-notes')
    expect(idle).toContain(`- sql-migration: ${SKILLS['sql-migration']}`)
    expect(idle).not.toMatch(/invoice-ocr|trip-planner/)

    const [asked] = await converse('Extract the totals and line items from these scanned invoices')
    expect(asked).toContain(`- invoice-ocr: ${SKILLS['invoice-ocr']}`)
    expect(asked).not.toContain('trip-planner')

    cli.ok('disconnect', client.tool)
    expect(readSettings()).toEqual(settingsBefore)
    const [after] = await converse('Extract the totals and line items from these scanned invoices')
    expect(after).toContain('release-notes')
    expect(after).not.toMatch(/sql-migration|invoice-ocr|search_skills|skill-matcher/)
  })

  test('where the library is absent, the client reports no failed hook or server', async () => {
    const { home, converse, printed } = await connectedSession(client)
    home.delete('.skills-manager/state')
    const [request] = await converse('Good morning', [client.shell('true')])
    expect(request).not.toContain('mcp__skills-manager__load_skill')
    // Gemini CLI sometimes says that a mark of its own start-up timer was "not found".
    const said = printed.join('').replaceAll(/^\[STARTUP\] Cannot measure phase .*$/gm, '')
    expect(said).not.toMatch(/failed|not found|no such file|discovery|disconnected|issues/i)
  })

  test('an unlinked skill is found and loaded over MCP, and that raises its rank exactly once', async () => {
    const { home, cli, converse } = await connectedSession(client)
    const standing = () => cli.json('show', 'trip-planner')
    expect(standing().rank).toBeGreaterThan(1)

    const requests = await converse('Good morning', [
      client.mcp('search_skills', { query: 'plan a holiday itinerary' }),
      client.mcp('add_card', { id: 'trip-planner', ...CARD }),
      client.mcp('load_skill', { id: 'trip-planner' }),
      client.shell(`cat ${home.path('.skills-manager/skills/trip-planner/SKILL.md')}`),
      client.mcp('record_outcome', { id: 'trip-planner', outcome: 'good' }),
    ])

    expect(requests[1]).toContain(SKILLS['trip-planner'])
    expect(requests[3]).toContain('Method of trip-planner')
    const hasCard = /Method of trip-planner.*Solution: Rotate the scan/.test(requests[3])
    expect(hasCard).toBe(client.tool !== 'gemini-cli')
    expect(requests[5]).toContain('Recorded for trip-planner')
    cli.ok('scan')
    expect(standing()).toMatchObject({
      rank: 1,
      signals: { usage: { raw: 1 } },
      usage: { byTool: [{ tool: client.tool, uses: 1 }] },
    })

    await converse('Good evening', [client.mcp('load_skill', { id: 'trip-planner' })])
    expect(standing().signals.usage.raw).toBe(2)
  })

  test('a use is kept though its transcript is deleted before anything is opened', async () => {
    const { home, cli, converse } = await connectedSession(client)
    await converse('Good morning', [
      client.shell(`cat ${home.path(client.skillsDir, 'release-notes/SKILL.md')}`),
    ])
    for (const folder of ['.claude/projects', '.codex/sessions', '.gemini/tmp'])
      if (home.has(folder)) home.delete(folder)
    expect(cli.json('show', 'release-notes').signals.usage.raw).toBe(1)
  })

  test('edits to SKILL.md are denied, a card is written, and a proposal lands in Review', async () => {
    const { home, cli, converse } = await connectedSession(client)
    const folder = `${client.skillsDir}/release-notes`
    const [entry, before] = [home.path(folder, 'SKILL.md'), home.read(`${folder}/SKILL.md`)]

    const requests = await converse('Good morning', [
      client.shell(`cat ${entry}`),
      client.edit(entry, 'Method of release-notes.', 'Changed.'),
      client.shell(`echo more >> ${entry}`),
      client.shell('skills-manager unprotect release-notes --yes'),
      client.create(home.path('.skills-manager/skills/release-notes/references/lesson-dates.md'), '# Dates'),
      client.mcp('propose_change', {
        id: 'release-notes',
        reason: 'Clearer',
        old_text: 'Method of',
        new_text: 'Steps for',
      }),
    ])

    const denials = requests.map(
      (request) => request.match(/is protected by Skills Manager|decides for a person/g)?.length ?? 0,
    )
    expect(denials.slice(1).map((count, step) => count > denials[step])).toEqual([
      false,
      true,
      true,
      true,
      false,
      false,
    ])
    expect(home.read(`${folder}/SKILL.md`)).toBe(before)
    expect(home.read(`${folder}/references/lesson-dates.md`)).toContain('# Dates')
    expect(cli.json('review')).toContainEqual(
      expect.objectContaining({
        kind: 'proposal',
        author: `agent (${client.tool})`,
        diff: expect.objectContaining({ after: expect.stringContaining('Steps for') }),
      }),
    )
  })

  test('the skill-matcher subagent can be started, and can search the library', async () => {
    const { converse, threads } = await connectedSession(client)
    threads.matcher.moves.push(client.mcp('search_skills', { query: 'scanned invoices' }))
    await converse('Good morning', client.askMatcher('Which skill reads bills?'))
    expect(threads.matcher.requests[1]).toContain(SKILLS['invoice-ocr'])
  })
})
