import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { DAY_MS } from '#shared/score.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { CARD, codesOf, LIBRARY, refusal, startCore } from '#support/core.ts'
import { overwrite, ruinTable } from '#support/damage.ts'
import { Home, skillText } from '#support/home.ts'
import { rescueSnapshots } from './rescue-snapshots.ts'

const DATABASE = '.skills-manager/skills-manager.db'
const STATE = '.skills-manager/state'
const BACKUPS = `${STATE}/database-backups`

const backupsIn = (home: Home) => home.list(BACKUPS).filter((name) => name.endsWith('.db'))
const told = async ({ call }: ReturnType<typeof startCore>) =>
  codesOf((await call('app.overview', {})).recovery?.said ?? []).map((code) => code.replace('recovery.', ''))

/** A backup, and then work of every kind that the backup knows nothing of. */
async function workedIn(home = new Home()) {
  const first = startCore(home)
  const { act, addSkills, link, call, clock } = first
  await addSkills('revised', 'tampered', 'removed')
  await call('settings.update', { topCount: 5 })
  await call('app.scan', {})
  await call('settings.update', { topCount: 7 })
  clock.now += 1000
  await addSkills('later')
  await link(['revised', 'later'], ['claude-code'])
  await act('zones.revise', { id: 'revised', text: skillText('revised', 'Better.'), reason: 'Clearer' })
  await act('skills.remove', { ids: ['removed'] })
  home.write(`${LIBRARY}/tampered/SKILL.md`, skillText('tampered', 'Slipped in.'))
  return first
}

async function expectWhole({ home, call, act, list }: ReturnType<typeof startCore>) {
  const protection = Object.fromEntries((await list()).map((skill) => [skill.id, skill.protection]))
  expect(protection).toEqual({ revised: 'approved', later: 'approved', tampered: 'changed' })
  expect((await call('history.list', { id: 'revised' })).at(-1)).toMatchObject({
    iteration: 2,
    reason: 'Clearer',
  })
  await expect(call('log.undo', {})).rejects.toMatchObject(refusal('error.undoBeforeMove'))
  await act('trash.restore', { id: 'removed' })
  await act('zones.revert', { id: 'tampered' })
  await act('targets.unapply', { tools: ['claude-code'] })
  expect(home.list('.claude/skills')).toEqual([])
}

test.each<[string, (file: string) => void]>([
  ['a garbage header', (file) => overwrite(file, 0, 100)],
  ['its second half cut off', (file) => fs.truncateSync(file, fs.statSync(file).size / 2)],
  ['no bytes', (file) => fs.truncateSync(file)],
  ['a bad page', (file) => ruinTable(file, 'sm_skills')],
])('a database with %s is set aside, restored and brought up to date', async (_, damage) => {
  const { home, close } = await workedIn()
  close()
  damage(home.path(DATABASE))
  const [damaged, files] = [fs.readFileSync(home.path(DATABASE)), home.tree()]

  const again = startCore(home)
  await again.list()
  expect(await told(again)).toEqual(['restored', 'replayed', 'noUndo', 'keptIn', 'flagged'])
  expect((await again.call('app.overview', {})).settings.topCount).toBe(7)
  expect(home.tree()).toEqual(files)
  const [folder, ...others] = home.list(`${STATE}/damaged`)
  expect(others).toEqual([])
  expect(fs.readFileSync(home.path(STATE, 'damaged', `${folder}/skills-manager.db`)).equals(damaged)).toBe(
    true,
  )
  await expectWhole(again)
  await again.call('storage.dismissRecovery', {})
  expect(await told(again)).toEqual([])
})

test('two open cores whose database is deleted restore it once, and both go on', async () => {
  const first = await workedIn()
  const second = startCore(first.home)
  first.home.delete(DATABASE)
  await Promise.all([first.list(), second.list()])
  expect(await told(second)).toEqual(['restored', 'replayed', 'noUndo', 'keptIn', 'flagged'])
  await expectWhole(second)
  expect(await first.list()).toHaveLength(4)
})

test.each([
  ['header', 0],
  ['first frame', 40],
])('operations lost with the %s of the write-ahead log come back', async (_, position) => {
  const home = new Home()
  startCore(home).close()
  const { close } = await workedIn(home)
  // As a crash leaves them.
  const crashed = ['', '-wal'].map(
    (suffix) => [DATABASE + suffix, fs.readFileSync(home.path(DATABASE + suffix))] as const,
  )
  close()
  for (const [path, bytes] of crashed) home.write(path, bytes)
  overwrite(home.path(`${DATABASE}-wal`), position, 32)

  const again = startCore(home)
  expect(await told(again)).toContain('behind')
  await expectWhole(again)
})

test('a damaged backup is passed over, and what was pending in the older one is not reversed', async () => {
  const { home, close, call, clock } = await workedIn()
  const older = new Sqlite(home.path(BACKUPS, backupsIn(home)[0] ?? ''))
  older.exec("UPDATE sm_operations SET state = 'pending'")
  older.close()
  clock.now += DAY_MS
  await call('app.scan', {})
  close()
  for (const file of [DATABASE, `${BACKUPS}/${backupsIn(home)[1]}`]) ruinTable(home.path(file), 'sm_skills')
  await expectWhole(startCore(home))
})

test('an approval whose record is torn is not assumed', async () => {
  const { home, close } = await workedIn()
  close()
  home.delete(DATABASE)
  fs.truncateSync(home.path(BACKUPS, 'operations/5.json'), 40)
  const again = startCore(home)
  expect(await told(again)).toContain('operationsLost')
  expect(await again.list()).toContainEqual(expect.objectContaining({ id: 'revised', protection: 'changed' }))
})

test('a crashed write whose earlier bytes are lost with the snapshots holds nothing up', async () => {
  const { home, close, context } = await workedIn()
  context.db.run("UPDATE sm_operations SET state = 'pending' WHERE id = 5")
  close()
  home.delete(`${STATE}/snapshots.db`)
  expect(await startCore(home).list()).toHaveLength(3)
  expect(home.read(`${LIBRARY}/revised/SKILL.md`)).toContain('Better.')
})

test('with nothing but the folders, it says what it had to take on trust, and claims no link', async () => {
  const { home, close } = await workedIn()
  close()
  for (const path of [DATABASE, BACKUPS]) home.delete(path)
  const again = startCore(home)
  expect(await told(again)).toEqual(['rebuiltBare', 'noUndo', 'takenAsFound', 'linksUnknown'])
  expect((await again.call('targets.unapply', { tools: ['claude-code'] })).status).toBe('unchanged')
  const [trashed] = await again.call('trash.list', {})
  await again.act('trash.restore', { id: trashed?.id })
  expect(await again.list()).toHaveLength(4)
  await again.act('skills.adopt', {})
  await again.act('targets.unapply', { tools: ['claude-code'] })
  expect(home.list('.claude/skills')).toEqual([])
})

test('a change that meets damage is taken back, and is not run again unasked', async () => {
  const { home, close } = await workedIn()
  close()
  ruinTable(home.path(DATABASE), 'sm_ratings')
  const { call, act } = startCore(home)
  await expect(call('skills.rate', { id: 'later', rating: 'good' })).rejects.toMatchObject(
    refusal('error.recoveredMidway'),
  )
  await act('skills.rate', { id: 'later', rating: 'good' })
})

async function shared() {
  const home = new Home()
  const theirs = new Sqlite(`${home.mkdir('.skills-manager')}/skills-manager.db`)
  theirs.exec(
    "PRAGMA journal_mode = WAL; PRAGMA user_version = 8; CREATE TABLE skill_tags (tag); INSERT INTO skill_tags VALUES ('old')",
  )
  const { close } = await workedIn(home)
  close()
  theirs.exec("INSERT INTO skill_tags VALUES ('since the backup')")
  theirs.close()
  return home
}

test('in a shared file only our tables are replaced, under the open connection of the other app', async () => {
  const home = await shared()
  ruinTable(home.path(DATABASE), 'sm_skills')
  const theirs = new Sqlite(home.path(DATABASE))
  const tags = theirs.prepare('SELECT tag FROM skill_tags').pluck()
  expect(tags.all()).toHaveLength(2)
  await expectWhole(startCore(home))
  theirs.exec("INSERT INTO skill_tags VALUES ('afterwards')")
  expect(tags.all()).toEqual(['old', 'since the backup', 'afterwards'])
  expect(theirs.pragma('user_version', { simple: true })).toBe(8)
  expect(theirs.pragma('integrity_check', { simple: true })).toBe('ok')
  expect(theirs.prepare('SELECT count(*) FROM sm_skills').pluck().get()).toBe(4)
  theirs.close()
})

test('a shared file whose other tables cannot be read is left alone until the person moves it', async () => {
  const home = await shared()
  overwrite(home.path(DATABASE), 0, 100)
  const damaged = fs.readFileSync(home.path(DATABASE))
  expect(() => startCore(home)).toThrow(/another app keeps its data there/)
  expect(fs.readFileSync(home.path(DATABASE)).equals(damaged)).toBe(true)

  fs.renameSync(home.path(DATABASE), home.path('moved.db'))
  const again = startCore(home)
  await expectWhole(again)
  expect(again.context.db.get("SELECT 1 FROM sqlite_master WHERE name = 'skill_tags'")).toBeUndefined()
})

test('a busy, read-only or newer database is not damage', async () => {
  const core = await workedIn()
  const { home, call, context, close } = core
  const other = new Sqlite(home.path(DATABASE))
  context.db.exec('PRAGMA busy_timeout = 0')
  other.exec('BEGIN IMMEDIATE')
  await expect(call('settings.update', { topCount: 1 })).rejects.toMatchObject({ code: 'SQLITE_BUSY' })
  other.exec('ROLLBACK')
  context.db.exec('PRAGMA query_only = ON')
  await expect(call('settings.update', { topCount: 1 })).rejects.toMatchObject({ code: 'SQLITE_READONLY' })
  expect(await told(core)).toEqual([])
  other.exec("UPDATE sm_meta SET value = 999 WHERE key = 'schema_version'")
  other.close()
  close()
  expect(() => startCore(home)).toThrow(/newer Skills Manager/)
  expect(home.has(`${STATE}/damaged`)).toBe(false)
})

test('an old version of a large file is put together again from damaged snapshots', async () => {
  const { home, close, act, list } = startCore()
  const first = randomBytes(300_000)
  home.write('source/foo/data.bin', first)
  await act('skills.add', { source: home.skill('source/foo') })
  home.write('.skills-manager/skills/foo/data.bin', 'replaced')
  await list()
  close()
  ruinTable(home.path(STATE, 'snapshots.db'), 'sqlite_autoindex_blobs_1')

  const again = startCore(home)
  await again.call('history.diff', { id: 'foo' })
  await again.act('history.rollback', { id: 'foo', iteration: 1 })
  expect(fs.readFileSync(home.path('.skills-manager/skills/foo/data.bin')).equals(first)).toBe(true)
})

test('a ruined page of the snapshots loses none of the versions stored after it', async () => {
  const { home, close, context } = startCore()
  const keys = Array.from({ length: 200 }, () => context.snapshots.put(randomBytes(2000)))
  context.snapshots.save()
  const early = context.snapshots.get(keys[20])
  close()
  const file = home.path(STATE, 'snapshots.db')
  const at = fs.readFileSync(file).indexOf(early)
  overwrite(file, at - (at % 16_384), 16_384)

  const again = startCore(home).context
  rescueSnapshots(again)
  expect(again.snapshots.has(keys[20])).toBe(false)
  expect(keys.slice(40).filter((key) => !again.snapshots.has(key))).toEqual([])
})

test.each<[string, (file: string) => void, boolean]>([
  ['a garbage header', (file) => overwrite(file, 0, 100), false],
  ['been deleted', (file) => remove(file), false],
  ['a bad index', (file) => ruinTable(file, 'sqlite_autoindex_blobs_1'), true],
  ['wrong bytes', (file) => overwrite(file, fs.readFileSync(file).indexOf('Better.'), 4), true],
])('the library works on with snapshots that have %s, and a ruined lock', async (_, damage, salvaged) => {
  const { home, close } = await workedIn()
  close()
  damage(home.path(STATE, 'snapshots.db'))
  home.write(`${STATE}/lock.db`, 'not a database, and long enough to be taken for a header'.repeat(20))

  const again = startCore(home)
  const { call, act } = again
  await again.list()
  expect((await call('history.diff', { id: 'revised' }))[0]?.after).toContain('Better.')
  expect(await told(again)).toContain('snapshots')
  expect(await call('review.list', {})).toMatchObject([{ kind: 'changed', skill: 'tampered' }])
  await call('history.principles', { id: 'revised' })
  const back = call('history.rollback', { id: 'revised', iteration: 1, dryRun: true })
  if (salvaged) expect((await back).status).toBe('preview')
  else await expect(back).rejects.toMatchObject(refusal('error.snapshotMissing'))
  const diff = call('history.diff', { id: 'revised', from: 1, to: 2 })
  if (salvaged) expect(await diff).toMatchObject([{ status: 'changed' }])
  else await expect(diff).rejects.toMatchObject(refusal('error.snapshotMissing'))
  await act('cards.add', { id: 'revised', card: CARD })
  await act('history.rollback', { id: 'revised', iteration: 2, exact: true })
  await act('zones.approve', { id: 'tampered', reason: 'Mine' })
})

test('a full scan backs up once a day, three backups stay, and a half-written one never counts', async () => {
  const { home, call, clock, act, addSkills } = startCore()
  await addSkills('one')
  await call('app.scan', { quick: true })
  expect(backupsIn(home)).toEqual([])
  home.write(`${BACKUPS}/.unfinished/2026-12-31T12-00-00Z-operation-1.db`, 'cut short by a crash')
  for (const day of [1, 2, 3, 4]) {
    await call('app.scan', {})
    await act('skills.annotate', { ids: ['one'], addTags: [`day-${day}`] })
    await call('app.scan', {})
    clock.now += DAY_MS
  }
  expect(home.list(BACKUPS)).toEqual([
    '2027-01-01T12-00-00Z-operation-2.db',
    '2027-01-02T12-00-00Z-operation-3.db',
    '2027-01-03T12-00-00Z-operation-4.db',
    'operations',
  ])
  expect(home.list(`${BACKUPS}/operations`)).toEqual(['2.json', '3.json', '4.json', '5.json'])
})
