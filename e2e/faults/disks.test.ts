import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { toFailure } from '#shared/errors.ts'
import { Home } from '#support/home.ts'
import { rehearse, SCENARIOS } from './support/scenarios.ts'
import { Stage } from './support/stage.ts'

const BLOCK = 4096
const ROOMY = 'rw,size=64m,nr_inodes=10000'

/** Mounting takes root, on Linux. */
function canMount() {
  const { root } = new Home()
  return (
    spawnSync('mount', ['-t', 'tmpfs', 'tmpfs', root]).status === 0 && !spawnSync('umount', [root]).status
  )
}

/** A real file system of its own at `folder`, for the length of the test. */
function mountDisk(folder: string) {
  execFileSync('mount', ['-t', 'tmpfs', '-o', ROOMY, 'tmpfs', folder])
  onTestFinished(() => void execFileSync('umount', ['--lazy', folder]))
  const remount = (options: string) => execFileSync('mount', ['-o', `remount,${options}`, folder])
  return {
    mend: () => remount(ROOMY),
    makeReadOnly: () => remount('ro'),
    leaveBlocks: (free: number) => {
      const { blocks, bfree } = fs.statfsSync(folder)
      remount(`size=${Math.max(blocks - bfree + free, 1) * BLOCK}`)
    },
    leaveEntries: (free: number) => {
      const { files, ffree } = fs.statfsSync(folder)
      remount(`nr_inodes=${files - ffree + free}`)
    },
  }
}

/** What the person is told went wrong, if anything. */
const complaintOf = (running: Promise<{ plan: { failures: object[] } }>) =>
  running.then(
    ({ plan }) => plan.failures.map((said) => JSON.stringify(said)).join(),
    (error: unknown) => JSON.stringify(toFailure(error).said),
  )

/** Runs `meanwhile` just before the nth link is made. */
function beforeLink(nth: number, meanwhile: () => void) {
  const { symlinkSync } = fs
  const spy = vi.spyOn(fs, 'symlinkSync').mockImplementation((...args) => {
    if (spy.mock.calls.length === nth) meanwhile()
    symlinkSync(...args)
  })
  syncBuiltinESMExports()
  onTestFinished(() => {
    spy.mockRestore()
    syncBuiltinESMExports()
  })
}

let tried = 0
afterAll(() => console.log(`Fault points: ${tried} full disks`))

type Rehearsed = Awaited<ReturnType<typeof rehearse>>

/** Leaves more and more room, until there is enough. */
async function fillUp(
  { reset, run, check, pushed }: Rehearsed,
  leave: (room: number) => void,
  mend: () => void,
) {
  for (let room = 0; ; room++, tried++) {
    reset()
    leave(room)
    const complaint = await complaintOf(run())
    mend()
    const { isWhole } = await check(`room ${room}: ${complaint}`)
    if (!complaint) return expect([isWhole, room > 0]).toEqual([true, true])
    expect(complaint, `room ${room}`).toMatch(/error\.diskFull/)
    // A sync has happened here before it pushes.
    if (!pushed) expect(isWhole, complaint).toBe(false)
  }
}

describe.skipIf(!canMount())('on a real disk', { timeout: 600_000 }, () => {
  test.for(['add', 'adopt', 'apply as copies', 'update', 'revise', 'rollback', 'sync', 'undo of adopt'])(
    '%s is whole or absent wherever the space runs out',
    async (name) => {
      const stage = new Stage()
      const disk = mountDisk(stage.home.root)
      // The files are three blocks long, so each one is cut short at least once. Most of a sync is git's.
      const stride = name === 'sync' ? 7 : 2
      await fillUp(
        await rehearse(stage, SCENARIOS[name]),
        (room) => disk.leaveBlocks(stride * room),
        disk.mend,
      )
    },
  )

  test.for([
    ['apply as copies', 'leaveBlocks'],
    ['apply as copies', 'leaveEntries'],
    ['undo of adopt', 'leaveBlocks'],
    ['undo of adopt', 'leaveEntries'],
  ] as const)('%s is too when the tool is on a full disk of its own (%s)', async ([name, leave]) => {
    const stage = new Stage()
    const disk = mountDisk(stage.home.mkdir('.claude'))
    await fillUp(await rehearse(stage, SCENARIOS[name]), disk[leave], disk.mend)
  })

  test.for(['apply as links', 'apply as copies', 'undo of adopt'])(
    '%s names a read-only target, and changes nothing',
    async (name) => {
      const stage = new Stage()
      const disk = mountDisk(stage.home.mkdir('.claude'))
      const { reset, run, check } = await rehearse(stage, SCENARIOS[name])
      reset()
      disk.makeReadOnly()
      const said = { code: 'error.readOnly', params: { path: stage.home.path('.claude/skills') } }
      expect(await complaintOf(run())).toBe(JSON.stringify(said))
      // Other work goes on meanwhile.
      await stage.restart()
      disk.mend()
      expect((await check(name)).isWhole).toBe(false)
    },
  )

  test('a target that turns read-only midway is put right once it is writable again', async () => {
    const stage = new Stage()
    const disk = mountDisk(stage.home.mkdir('.claude'))
    const { reset, run, check } = await rehearse(stage, SCENARIOS['apply as links'])
    reset()
    beforeLink(1, disk.makeReadOnly)
    expect(await complaintOf(run())).toMatch(/error\.reverseFailed.*error\.readOnly.*\.claude\/skills/)
    disk.mend()
    expect((await check('mended')).isWhole).toBe(false)
  })

  test('a read-only library says so, and is not taken for damaged', async () => {
    const stage = new Stage()
    const disk = mountDisk(stage.home.mkdir('.skills-manager'))
    const { reset, run, check } = await rehearse(stage, SCENARIOS.revise)
    reset()
    disk.makeReadOnly()
    expect(await complaintOf(run())).toMatch(/error\.readOnly.*\.skills-manager/)
    disk.mend()
    expect((await check('mended')).isWhole).toBe(false)
  })
})

test('a target that vanishes midway is named, and the other targets are put back', async () => {
  const stage = new Stage()
  const { reset, run, check } = await rehearse(stage, SCENARIOS['apply as links'])
  reset()
  beforeLink(2, () => stage.home.delete('.cursor'))
  const said = { code: 'error.vanished', params: { path: stage.home.path('.cursor/skills') } }
  expect(await complaintOf(run())).toBe(JSON.stringify(said))
  expect((await check('vanished')).isWhole).toBe(false)
})

test('what was set aside is listed in the trash if its place has been taken by the time of the reversal', async () => {
  const stage = new Stage()
  const { reset, run } = await rehearse(stage, SCENARIOS['apply as links'])
  reset()
  beforeLink(1, () => stage.home.skill('.claude/skills/deploy', 'Made meanwhile.'))
  expect(await complaintOf(run())).toMatch(/error\.changedMeanwhile/)
  expect(JSON.stringify((await stage.restart()).trash)).toContain('My own, in the way.')
  expect(stage.home.read('.claude/skills/deploy/SKILL.md')).toContain('Made meanwhile.')
})
