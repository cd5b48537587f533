import { expect, test } from 'vitest'
import { CLIENTS } from './clients.ts'
import { connectedSession } from './session.ts'

const ERROR = 'Error: the option --since is required'
const SCRIPT = `if [ "$1" != --since ]; then echo "${ERROR}" >&2; exit 2; fi; echo Written\n`

test.each(CLIENTS)(
  '$tool: a command that failed and was fixed becomes a card, which is delivered and counted',
  async (client) => {
    const { home, cli, converse } = await connectedSession(client)
    home.write('project/changelog.sh', SCRIPT)
    const served = client.mcp('load_skill', { id: 'release-notes' })
    const isGemini = client.tool === 'gemini-cli'
    const load = isGemini ? { tool: 'activate_skill', input: { name: 'release-notes' } } : served
    const [broken, working] = [client.shell('sh changelog.sh'), client.shell('sh changelog.sh --since v1')]
    await converse('Good morning', [load, broken, working])

    const { suggestions } = cli.json('learn', '--offline')
    expect(suggestions).toMatchObject([{ kind: 'fix', skill: 'release-notes', skillIs: 'used' }])
    expect(suggestions[0].evidence[0].quotes).toEqual([
      { of: 'failed', text: 'sh changelog.sh' },
      { of: 'error', text: ERROR },
      { of: 'worked', text: 'sh changelog.sh --since v1' },
    ])
    cli.ok('learn', 'keep', suggestions[0].key)
    const card = () => cli.json('card', 'list', 'release-notes')[0]
    // A scan that a hook started may be reading the transcript, and the list does not wait for it.
    const soon = () => expect.poll(card, { timeout: 30_000 })
    const before = { problems: 1, uses: 1 }
    expect(card()).toMatchObject({
      problem: expect.stringContaining(ERROR),
      delivered: 0,
      proof: { before, since: { problems: 0, uses: 0 } },
    })

    const hasCard = (request: string): boolean => request.includes('Added: `--since v1`')
    const withCard = await converse('Good morning', [load, working])
    expect(withCard.map(hasCard)).toEqual([false, true, true])
    expect(withCard.at(-1)).toContain('Written')
    await soon().toMatchObject({ delivered: 1, proof: { before, since: { problems: 0, uses: 1 } } })

    if (isGemini) {
      // It would refuse the command if our MCP server had quoted it.
      const requests = await converse('Good morning', [served, working])
      expect(requests.map(hasCard)).toEqual([false, false, false])
      expect(requests.at(-1)).toContain('Written')
      return
    }
    await converse('Good morning', [load, broken])
    const proof = { before, since: { problems: 1, uses: 2 }, verdict: 'too-few' }
    await soon().toMatchObject({ delivered: 2, proof })

    expect((await converse('Good morning', [broken])).map(hasCard)).toEqual([false, true])
    await soon().toMatchObject({ delivered: 3, proof })
  },
)
