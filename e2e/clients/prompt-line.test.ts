import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readdirSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { expect, onTestFinished, test, vi } from 'vitest'
import { watchHookStarts } from '#support/hooks.ts'
import { claudeCode } from './clients.ts'
import { connectedSession, SKILLS } from './session.ts'

const EVENTS = ['--output-format', 'stream-json', '--verbose', '--include-hook-events']
const INVOICES = 'Extract the totals and line items from these scanned invoices'

test("Claude Code's first prompt gets its suggestions, and a later one gets them from the MCP server", async () => {
  const { home, options, threads } = await connectedSession(claudeCode)
  const { env, starts } = watchHookStarts(home)
  const [program, wrapper] = claudeCode.command('', home)
  const child = spawn(program, [wrapper, '-p', '--input-format', 'stream-json', ...EVENTS], {
    ...options,
    env: { ...options.env, ...env },
  })
  onTestFinished(() => void child.kill())
  const events = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  const say = async (content: string) => {
    child.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`)
    for (let event; event?.type !== 'result';) {
      event = JSON.parse((await events.next()).value)
      if (event.subtype === 'hook_response') expect(event).toMatchObject({ outcome: 'success', stderr: '' })
    }
    return threads.main.requests.at(-1)
  }

  expect(await say(INVOICES)).toContain(`- invoice-ocr: ${SKILLS['invoice-ocr']}`)
  const root = home.path('.skills-manager/state/prompts')
  await vi.waitFor(
    () => expect(readdirSync(`${root}/${readdirSync(root)[0]}`)).toEqual(['ask', 'done']),
    30_000,
  )
  const before = starts()
  expect(await say('Plan a holiday itinerary with trains and hotels')).toContain('- trip-planner: ')
  // The one at the end of the turn.
  expect(starts() - before).toBe(1)
  child.stdin.end()
  await once(child, 'close')
  await vi.waitFor(() => expect(readdirSync(root)).toEqual([]), 10_000)
})

test('without its MCP server, Claude Code gets suggestions and reports no error', async () => {
  const { home, converse, printed } = await connectedSession(claudeCode)
  const command = [...claudeCode.command(INVOICES, home), '--strict-mcp-config', ...EVENTS]
  const [request] = await converse(INVOICES, [], command)
  expect(existsSync(home.path('.skills-manager/state/prompts'))).toBe(false)
  expect(request).toContain(`- invoice-ocr: ${SKILLS['invoice-ocr']}`)
  expect(printed.join('')).toContain('"outcome":"success"')
  expect(printed.join('')).not.toContain('"outcome":"error"')
})
