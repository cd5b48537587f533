import { join, relative, sep } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { repositoryKey } from '#core/kernel/skills/origin.ts'
import type { Address } from './address.ts'
import type { Candidate } from './candidates.ts'
import type { Fetched } from './fetch.ts'
import type { Evidence, LastCheck, SourceNote } from './last-check.ts'
import { reachFrom, type Needs } from './needs.ts'
import { ignoreFilesAbove } from './stamps.ts'

type Place = Pick<Address, 'kind' | 'url' | 'ref'>
type Files = Pick<Fetched, 'kind' | 'root' | 'commit'>

/** Tells what is as the last check left it in one ref of one source. */
export class SourceCheck {
  readonly #ctx: Context
  readonly #last: LastCheck
  readonly #place: Place
  readonly #key: string
  #stamp: string | undefined
  #reach: string | undefined

  /** `knownPaths` are the skills that the source had at the last update, by which new ones are told. */
  constructor(ctx: Context, last: LastCheck, place: Place, knownPaths: string | undefined) {
    this.#ctx = ctx
    this.#last = last
    this.#place = place
    this.#key = hashOf(JSON.stringify([place.kind, repositoryKey(place.url), place.ref, knownPaths]))
  }

  /** False if the source has to be read whatever its stamp is. */
  mayRecall(skills: SkillRow[]): boolean {
    return this.#key in this.#last.sources && skills.every((skill) => this.#last.evidenceOf(skill))
  }

  /** A folder's skills may need files from above it. */
  #boundsOf({ kind, root }: Files): string {
    return kind === 'folder' ? (this.#reach ??= reachFrom(root, realPath(this.#ctx.paths.home))) : root
  }

  #stampOf(files: Files, paths: string[]): string {
    if (files.commit) return files.commit.stampOf(paths)
    const { ofTimes, ofContent } = this.#last.stamps
    const places = paths.map((path) => join(files.root, path))
    return (files.kind === 'folder' ? ofTimes : ofContent)(places, this.#boundsOf(files))
  }

  #holds({ files: was }: Evidence, files: Files): boolean {
    return !was || was.stamp === this.#stampOf(files, was.paths)
  }

  /** Takes the source's stamp. If no skill needs reading, returns the source's new skills that none of these is. */
  async recallAll(skills: SkillRow[], stamp: string | undefined): Promise<SourceNote['news'] | undefined> {
    this.#stamp = stamp
    const note = this.#last.sources[this.#key]
    if (!note || note.stamp !== stamp) return undefined
    const { kind, url } = this.#place
    // Only a folder's stamp does not cover all that its skills need.
    const folder = kind === 'folder' && { kind, root: realPath(url) }
    const claimed = new Set<string | undefined>()
    for (const [index, skill] of skills.entries()) {
      await this.#ctx.job.step('skills', index, skills.length)
      const evidence = this.#last.evidenceOf(skill)
      if (evidence?.source !== stamp || (folder && !this.#holds(evidence, folder))) return undefined
      claimed.add(evidence.files?.path)
    }
    for (const skill of skills) this.#last.recall(skill, stamp)
    return note.news.filter(({ path }) => !claimed.has(path))
  }

  /** The skill's path in a source that has changed, if the skill needs no reading. `locate` searches for it. */
  recallOne(skill: SkillRow, fetched: Fetched, locate: () => Candidate | undefined): string | undefined {
    const evidence = this.#last.evidenceOf(skill)
    if (!evidence?.files || !this.#holds(evidence, fetched)) return undefined
    // A skill that was rewritten may since have turned up elsewhere, as it used to be.
    if (!evidence.isAsInstalled && locate()?.path !== evidence.files.path) return undefined
    this.#last.recall(skill, this.#stamp)
    return evidence.files.path
  }

  noteGone(skill: SkillRow): void {
    this.#last.expect(skill, { source: this.#stamp })
  }

  noteRead(skill: SkillRow, found: Candidate, fetched: Fetched, needs: Needs, isAsInstalled: boolean): void {
    const rules = needs.asked.flatMap((path) => ignoreFilesAbove(path, found.reach))
    const paths = [...new Set([found.realPath, ...needs.asked, ...needs.consulted, ...rules])].map(
      (path) => relative(fetched.root, path).replaceAll(sep, '/') || '.',
    )
    const files = { path: found.path, paths, stamp: this.#stampOf(fetched, paths) }
    this.#last.expect(skill, { source: this.#stamp, files, isAsInstalled })
  }

  noteNews(news: SourceNote['news']): void {
    if (this.#stamp) this.#last.sources[this.#key] = { stamp: this.#stamp, news }
  }
}
