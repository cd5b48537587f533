import { join } from 'node:path'
import { message, type Message, type MessageCode } from '#shared/messages.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, listFolder } from '#core/foundation/disk/locate.ts'
import { isKeptWhole } from '#core/kernel/history/iterations.ts'
import { readJournal } from '#core/kernel/journal/journal.ts'
import { applyRowChange } from '#core/kernel/journal/row-changes.ts'
import { allSkills, protectionOf } from '#core/kernel/skills/skills.ts'
import { refreshLibrary } from '#core/services/ranking/refresh.ts'
import { rescore } from '#core/services/ranking/rescore.ts'
import { noteRecovery } from './recovery-note.ts'
import { shortList } from '../../foundation/disk/text.ts'

const MOST_NAMED = 10

const naming = (code: MessageCode, names: string[]): Message[] =>
  names.length > 0 ? [message(code, { count: names.length, names: shortList(names, MOST_NAMED) })] : []

/** Lists the items in the trash that have lost their rows. Restoring one puts it in the library. */
function listUnknownTrash({ db, paths, now }: Context): void {
  const known = new Set(
    db.all<{ location: string }>('SELECT location FROM sm_trash').map((row) => row.location),
  )
  for (const { name: location } of listFolder(paths.trash)) {
    const [, id, name] = /^([\da-f]{16})-(.+)$/s.exec(location) ?? []
    if (!id || !name || known.has(location)) continue
    const values = { id, at: now(), original_path: join(paths.skills, name), location, skill: null }
    applyRowChange(db, { kind: 'put', table: 'sm_trash', key: { id }, values })
  }
}

/** Drops the waiting changes and the grants of trust whose files the snapshots have lost. Returns how many. */
function dropWhatLacksFiles(ctx: Context): number {
  const { db } = ctx
  const lacking = (sql: string): string[] =>
    db.all<{ key: string | null }>(sql).flatMap(({ key }) => (key && !isKeptWhole(ctx, key) ? key : []))
  const drop = (select: string, change: string): number =>
    lacking(select).reduce((count, key) => count + db.run(change, key).changes, 0)
  for (const { hash } of db.all<{ hash: string }>('SELECT hash FROM sm_lost_cards'))
    if (!ctx.snapshots.has(hash)) db.run('DELETE FROM sm_lost_cards WHERE hash = ?', hash)
  return (
    drop('SELECT base AS key FROM sm_updates', 'DELETE FROM sm_updates WHERE base = ?') +
    drop(
      "SELECT origin ->> 'base' AS key FROM sm_updates",
      "DELETE FROM sm_updates WHERE origin ->> 'base' = ?",
    ) +
    drop(
      "SELECT waiting ->> 'theirs' AS key FROM sm_synced_skills",
      "UPDATE sm_synced_skills SET waiting = NULL WHERE waiting ->> 'theirs' = ?",
    ) +
    drop('SELECT files AS key FROM sm_trust', 'DELETE FROM sm_trust WHERE files = ?')
  )
}

/** An interrupted operation's write cannot be reversed if the file's earlier bytes are lost. */
function dropIrreversibleSteps(ctx: Context): void {
  for (const { id } of ctx.db.all<{ id: number }>("SELECT id FROM sm_operations WHERE state = 'pending'")) {
    const steps = readJournal(ctx, id).steps.filter(
      (step) => step.kind !== 'write' || !step.before || ctx.snapshots.has(step.before.hash),
    )
    const sql = "UPDATE sm_journal SET entry = json_set(entry, '$.steps', json(?)) WHERE operation = ?"
    ctx.db.run(sql, JSON.stringify(steps), id)
  }
}

/** Call under the lock, after a restore: reads every folder again, and says what could not be made certain. */
export async function catchUp(ctx: Context): Promise<void> {
  const { db } = ctx
  const managed = (): SkillRow[] => allSkills(ctx).filter(({ kind }) => isManaged(kind))
  const known = new Set(managed().map(({ uid }) => uid))
  db.exec("UPDATE sm_skills SET entry_stamp = '', tree_stamp = ''")
  dropIrreversibleSteps(ctx)
  await refreshLibrary(ctx, 'deep')
  await rescore(ctx)

  db.write(() => {
    listUnknownTrash(ctx)
    // A link is on record, but its skill was found again under a new uid.
    db.exec(`UPDATE sm_placements SET skill_uid = uid FROM sm_skills
             WHERE path = written AND skill_uid NOT IN (SELECT uid FROM sm_skills)`)
    const dropped = dropWhatLacksFiles(ctx)
    const skills = managed()
    const unknown = skills.filter(({ uid }) => !known.has(uid)).map(({ id }) => id)
    const edited = skills.filter((skill) => protectionOf(skill) === 'changed').map(({ id }) => id)
    const unrecordedLinks = db
      .all<{ dir: string; name: string }>(
        "SELECT dir, sm_sightings.name FROM sm_sightings JOIN sm_skills ON path = real_path WHERE kind = 'library'",
      )
      .map(({ dir, name }) => join(dir, name))
      .filter((path) => entryAt(path)?.isSymbolicLink())
    const said = [
      ...naming('recovery.takenAsFound', unknown),
      ...naming('recovery.flagged', edited),
      ...naming('recovery.linksUnknown', unrecordedLinks),
      ...(dropped > 0 ? [message('recovery.dropped', { count: dropped })] : []),
    ]
    noteRecovery(db, ctx.now(), said, true)
  })
}
