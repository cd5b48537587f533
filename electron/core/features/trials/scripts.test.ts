import { expect, test } from 'vitest'
import { LIBRARY, refusal, startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'

const LINK = 'shop/.claude/skills/deploy'

async function proposed() {
  const core = startCore()
  const project = core.home.mkdir('shop')
  await core.addSkills('deploy')
  await core.link(['deploy'], ['claude-code'], { project })
  await core.act('proposals.add', {
    id: 'deploy',
    text: skillText('deploy', 'Drain first.'),
    reason: 'Safer',
  })
  return { ...core, start: () => core.act('trials.start', { proposal: 1, projects: [project] }) }
}

const CHECKS_OWN_PATH = "if (process.argv[1] === __filename) console.log('ran')"

test.each([CHECKS_OWN_PATH, "require(require('path').join(__dirname, '..', '..', '..', 'note'))"])(
  'no trial starts that would break a script: %s',
  async (script) => {
    const { home, start } = await proposed()
    home.write(`${LIBRARY}/deploy/run.cjs`, script)
    await expect(start()).rejects.toMatchObject(refusal('trial.needsRealFolder', { file: 'run.cjs' }))
    expect(home.read(`${LINK}/SKILL.md`)).toBe(skillText('deploy'))
  },
)

test.each(['saved', 'written outside'])(
  'a script that is %s during a trial ends it, and works',
  async (how) => {
    const { home, act, call, start } = await proposed()
    await start()
    if (how === 'saved')
      await act('files.save', { id: 'deploy', path: 'run.cjs', text: CHECKS_OWN_PATH, base: null })
    else {
      home.write(`${LIBRARY}/deploy/run.cjs`, CHECKS_OWN_PATH)
      await act('doctor.fix')
    }
    expect([home.isLink(LINK), home.read(`${LINK}/run.cjs`)]).toEqual([false, CHECKS_OWN_PATH])
    expect(await call('trials.list', {})).toMatchObject([{ state: 'withdrawn' }])
    expect((await call('doctor.check', {})).filter(({ fixable }) => fixable)).toEqual([])
  },
)
