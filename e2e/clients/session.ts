import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { expect } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'
import type { Client } from './clients.ts'
import { startStandIn, type Move } from './stand-in.ts'

export const SKILLS = {
  'release-notes': 'Drafts release notes from merged pull requests.',
  'sql-migration': 'Plans a safe database schema migration with a rollback.',
  'invoice-ocr': 'Extracts totals and line items from scanned invoices.',
  'trip-planner': 'Plans a holiday itinerary with trains and hotels on a budget.',
}

/**
 * A scratch home where `release-notes` is linked by a preset, `sql-migration` is the whole Top N, and the other
 * two are in the library only. The client is connected, and talks to the stand-in.
 */
export async function connectedSession(client: Client) {
  const home = new Home()
  const cli = cliFor(home)
  const { url, threads } = await startStandIn()
  const settings = client.configure(home, url)
  const readSettings = () => settings.map((path) => home.read(path.slice(home.root.length)))
  const settingsBefore = readSettings()
  for (const [name, description] of Object.entries(SKILLS))
    home.skill(`source/${name}`, `Method of ${name}.`, description)
  cli.ok('add', 'source', '--yes')
  cli.ok('preset', 'create', 'daily', 'release-notes')
  cli.ok('apply', 'daily', '--tool', client.tool)
  cli.ok('set', 'sql-migration', '--pin')
  cli.ok('settings', '--top', '1')
  cli.ok('connect', client.tool, '--yes')
  const options = { cwd: home.mkdir('project'), env: { ...home.env, ...client.env(url) } }

  const printed: string[] = []

  /** Runs one conversation, and returns the requests that the model got. */
  const converse = async (prompt: string, moves: Move[] = [], command = client.command(prompt, home)) => {
    threads.main = { moves: [...moves], requests: [] }
    const child = spawn(command[0], command.slice(1), {
      ...options,
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: 90_000,
    })
    const [out, err, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ])
    expect({ code, unplayed: threads.main.moves }, out + err).toEqual({ code: 0, unplayed: [] })
    printed.push(out + err)
    return threads.main.requests
  }
  return { home, cli, converse, printed, threads, options, readSettings, settingsBefore }
}
