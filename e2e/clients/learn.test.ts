import { expect, test } from 'vitest'
import { CLIENTS } from './clients.ts'
import { connectedSession } from './session.ts'

const ERROR = 'Error: the option --since is required'
const SCRIPT = `if [ "$1" != --since ]; then echo "${ERROR}" >&2; exit 2; fi; echo Written\n`

test.each(CLIENTS)('$tool: a command that failed and was fixed becomes a card', async (client) => {
  const { home, cli, converse } = await connectedSession(client)
  home.write('project/changelog.sh', SCRIPT)
  await converse('Good morning', [
    client.mcp('load_skill', { id: 'release-notes' }),
    client.shell('sh changelog.sh'),
    client.shell('sh changelog.sh --since v1'),
  ])

  const { suggestions } = cli.json('learn', '--offline')
  expect(suggestions).toMatchObject([{ kind: 'fix', skill: 'release-notes', skillIs: 'used' }])
  expect(suggestions[0].evidence[0].quotes).toEqual([
    { of: 'failed', text: 'sh changelog.sh' },
    { of: 'error', text: ERROR },
    { of: 'worked', text: 'sh changelog.sh --since v1' },
  ])
  cli.ok('learn', 'keep', suggestions[0].key)
  expect(cli.json('card', 'list', 'release-notes')).toMatchObject([
    { problem: expect.stringContaining(ERROR) },
  ])
})
