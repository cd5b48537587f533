import { expect, test } from 'vitest'
import { BIN } from '#support/cli.ts'
import { CLIENTS } from './clients.ts'
import { connectedSession } from './session.ts'

const TEXT = 'The night train was sold out'

test.each(CLIENTS)('$tool: a conversation is one occasion, by shell and MCP together', async (client) => {
  const { cli, converse } = await connectedSession(client)
  const moves = [
    client.shell(`ELECTRON_RUN_AS_NODE=1 ${process.execPath} ${BIN} note trip-planner '${TEXT}'`),
    client.mcp('add_note', { id: 'trip-planner', text: TEXT }),
  ]
  await converse('Good morning', moves)
  await converse('Good evening', moves)
  cli.ok('distill')

  const { notes, occasions } = cli.json('notes', 'list')
  expect(notes.map(({ typed }) => typed)).toEqual([false, false, false, false])
  expect(Object.values(occasions), JSON.stringify(notes)).toEqual([2])
})
