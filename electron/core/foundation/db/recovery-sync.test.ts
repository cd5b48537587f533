import { expect, test } from 'vitest'
import { backUp } from '#core/app/storage/backups.ts'
import { startCore } from '#support/core.ts'
import { startTeam } from '#support/team.ts'

test.each(['no backup', 'a backup from just before the push was recorded'])(
  'a database restored with %s still knows what it pushed',
  async (backup) => {
    const team = startTeam()
    const first = team.member('first')
    for (const id of ['deploy', 'old']) await first.install(id)
    await first.sync()
    if (backup !== 'no backup') {
      first.context.db.exec('UPDATE sm_synced_skills SET base = NULL, revision = NULL')
      backUp(first.context.db, first.context.paths, first.clock.now)
    }
    await first.act('skills.remove', { ids: ['old'] })
    await first.revise('Restart.', 'Restart gently.')
    first.close()
    first.home.delete('.skills-manager/skills-manager.db')

    const { call, list } = startCore(first.home)
    expect((await call('sync.run', { confirm: true })).plan.failures).toEqual([])
    expect((await list()).map(({ id }) => id)).toEqual(['deploy'])
    expect(team.show('skills/deploy/SKILL.md')).toContain('Restart gently.')
    expect(team.files()).not.toContain('skills/old/SKILL.md')
  },
)
