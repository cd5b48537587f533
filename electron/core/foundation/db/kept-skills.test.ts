import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test, vi } from 'vitest'
import { startCore } from '#support/core.ts'
import { keepSkills } from './kept-skills.ts'
import { derivedFrom, ONE_SKILL, selectSkills } from './select-skills.ts'
import { installStamps, removeStamps } from './stamps.ts'

test('the kept skills are what the table holds after any write, and only written rows are read again', async () => {
  const { addSkills, act, context } = startCore()
  const { db } = context
  await addSkills('alpha', 'beta', 'gamma')
  installStamps(db)
  keepSkills(db)
  const raw = new Sqlite(context.paths.database)
  onTestFinished(() => void raw.close())
  const note = (id: string, text: string) =>
    raw.prepare('UPDATE sm_skills SET note = ? WHERE id = ?').run(text, id)
  const changes = {
    'a rating': () => act('skills.rate', { id: 'beta', rating: 'good' }),
    'a note': () => note('beta', 'First'),
    'a new skill': () => addSkills('delta'),
    'a removal': () => act('skills.remove', { ids: ['gamma'] }),
    'an undo': () => act('log.undo'),
    'a new id': () => raw.exec("UPDATE sm_skills SET id = 'zeta' WHERE id = 'alpha'"),
    'a new uid': () => raw.exec("UPDATE sm_skills SET uid = 'other' WHERE id = 'zeta'"),
    'a write that is seen and then rolled back': () => {
      db.exec("BEGIN; UPDATE sm_skills SET note = 'Never' WHERE id = 'beta'")
      expect(selectSkills(db)[0].note).toBe('Never')
      db.exec('ROLLBACK')
      note('delta', 'In its place')
    },
    'more writes than are logged': raw.transaction(() => {
      note('beta', 'Early')
      for (let turn = 0; turn < 2100; turn++) note('delta', `Turn ${turn}`)
    }),
    'a write without triggers': () => {
      removeStamps(db)
      note('beta', 'Unlogged')
    },
    'new triggers': () => installStamps(db),
  }
  const notesOf = vi.fn((rows) => rows.map((row) => row.note))
  const notes = () => derivedFrom(selectSkills(db), ['note'], notesOf)
  notes()
  for (const [what, change] of Object.entries(changes)) {
    await change()
    expect(selectSkills(db), what).toEqual(raw.prepare('SELECT * FROM sm_skills ORDER BY id').all())
    expect(notes(), what).toEqual(raw.prepare('SELECT note FROM sm_skills ORDER BY id').pluck().all())
  }

  notesOf.mockClear()
  await act('skills.rate', { id: 'beta', rating: 'bad' })
  notes()
  expect(notesOf).not.toHaveBeenCalled()

  const before = selectSkills(db)
  note('delta', 'Last')
  const get = vi.spyOn(db, 'get')
  expect(selectSkills(db).filter((row) => !before.includes(row))).toMatchObject([{ id: 'delta' }])
  expect(get.mock.calls.filter(([sql]) => sql === ONE_SKILL)).toHaveLength(1)
})
