import { join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { selectSkills } from '#core/foundation/db/select-skills.ts'
import { tableStamps } from '#core/foundation/db/stamps.ts'
import { isFolder, peekFolder } from '#core/foundation/disk/locate.ts'
import { stampOfFolders } from '#core/kernel/reading/glance.ts'
import { toolFolders } from '#core/kernel/tools/folders.ts'

/** Watching every skill costs too much memory and too many handles; a sweep finds the rest. */
const MAX_WATCHED_SKILLS = 300
const MAX_UNFINISHED = 20
/** Beyond this many folders, reading every skill's path is quicker than looking each up. */
const MOST_LOOKED_UP = 200

const MANAGED = "SELECT path FROM sm_skills WHERE NOT missing AND kind IN ('library', 'linked')"
const PLACED = `${MANAGED} AND uid IN (SELECT skill_uid FROM sm_placements) ORDER BY score DESC, id LIMIT ${MAX_WATCHED_SKILLS}`
const BEST = `${MANAGED} ORDER BY pinned DESC, score DESC, id LIMIT ${MAX_WATCHED_SKILLS}`
const PRESENT = 'SELECT path FROM sm_skills WHERE NOT missing'

/** What an open app watches. It is asked after every change, so it lists only the folders that have changed. */
export class WatchedPaths {
  readonly #ctx: Context
  #listed = new Map<string, { stamp: string; unfinished: string[] }>()

  constructor(ctx: Context) {
    this.#ctx = ctx
  }

  /** A folder that is being filled is not a skill until its SKILL.md arrives. */
  #unfinishedIn(root: string): string[] {
    const { db } = this.#ctx
    const folders = peekFolder(root)
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => join(root, name))
    if (folders.length <= MOST_LOOKED_UP)
      return folders.filter((path) => !db.get(`${PRESENT} AND path = ?`, path))
    const present = selectSkills(db, ['path', 'missing']).filter(({ missing }) => !missing)
    const known = new Set(present.map(({ path }) => path))
    return folders.filter((path) => !known.has(path))
  }

  #unfinished(roots: string[]): string[] {
    const stamps = tableStamps(this.#ctx.db)
    const skills = ['sm_skills', 'sm_skills.path', 'sm_skills.missing'].map((subject) => stamps?.get(subject))
    const before = stamps ? this.#listed : undefined
    this.#listed = new Map(
      roots.map((root) => {
        const [stamp, known] = [[stampOfFolders([root]), ...skills].join(), before?.get(root)]
        return [root, known?.stamp === stamp ? known : { stamp, unfinished: this.#unfinishedIn(root) }]
      }),
    )
    return [...this.#listed.values()].flatMap(({ unfinished }) => unfinished).slice(0, MAX_UNFINISHED)
  }

  /** The skill that is open comes first, then those in tools, then the best. */
  wanted(focused: string | null): { roots: string[]; skills: string[] } {
    const ctx = this.#ctx
    const pathsFrom = (sql: string, ...given: (string | null)[]): string[] =>
      ctx.db.all<{ path: string }>(sql, ...given).map(({ path }) => path)
    const paths = new Set([
      ...pathsFrom(`${PRESENT} AND id = ?`, focused),
      ...pathsFrom(PLACED),
      ...pathsFrom(BEST),
    ])
    const roots = [ctx.paths.skills, ...toolFolders(ctx).map(({ dir }) => dir)].filter(isFolder)
    return { roots, skills: [...paths.values().take(MAX_WATCHED_SKILLS), ...this.#unfinished(roots)] }
  }
}
