import { mkdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { entryAt, isFolder, isInside, realPath } from '#core/foundation/disk/locate.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { rename } from '#core/foundation/disk/move.ts'
import { bareRepositoryLedBy, repositoryAround } from '#core/foundation/git/worktrees.ts'
import { STRICTEST_DISK } from '#core/foundation/disk/portable.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { CARD_INDEX_PATH } from '#core/foundation/skill-text/card-paths.ts'
import { fitPlan } from '#core/foundation/trees/copy.ts'
import { hashFolder, installationsIn, manifestOf, treeHashOf, walkTree } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { mirrorCopies, storeMirrorCopies, type MirrorCopy } from '#core/kernel/reading/mirror-copies.ts'
import { isMirrorLink } from '#core/kernel/reading/mirrors.ts'
import { isOurLink, ownershipOf, pathOfPlacement } from '#core/kernel/reading/ownership.ts'
import { storeBareRepository } from '#core/kernel/records/project-rows.ts'
import { knownProjects } from '#core/kernel/tools/catalogue.ts'
import { checkoutsOf } from '#core/kernel/tools/worktrees.ts'
import { cardPathsIn, cardsIn, proseOfIndex, saveCards, unsavedCards } from './worktree-cards.ts'
import { copyFrom, planTrackedCopy, trackedCopyOf, type Copy } from './place.ts'
import {
  lackedBy,
  mirrorLinks,
  mirrorsOf,
  unlessRefused,
  type Mirror,
  type Placed,
} from './worktree-links.ts'
import { inOriginalHome } from '#core/kernel/skills/original-home.ts'

type Copies = Map<string, MirrorCopy>

/** Writing a card, and listing it, is no edit of the copy. */
function hashBesideCards(folder: string): string {
  const cards = [CARD_INDEX_PATH, ...cardPathsIn(folder)]
  const prose = proseOfIndex(textIfAny(join(folder, CARD_INDEX_PATH)))
  const unreadable: string[] = []
  const entries = walkTree(folder, (path) => unreadable.push(path)).filter(
    ({ path }) => !cards.includes(path),
  )
  return hashOf(JSON.stringify([treeHashOf(manifestOf(folder, entries)), prose, unreadable]))
}

function isUnedited(path: string, copy: MirrorCopy | undefined): boolean {
  if (!copy || !entryAt(path)?.isDirectory()) return false
  if (!copy.skill) return hashFolder(path) === copy.hash
  return hashBesideCards(path) === copy.hash && unsavedCards(path, copy).length === 0
}

const contentOf = (folder: string, { skill_uid }: Placed) => ({
  hash: hashBesideCards(folder),
  skill: skill_uid,
  cards: cardsIn(folder),
})

/** What the project shows under this name. A candidate's folder is made of links into the live skill. */
function shownBy({ dir, name, mode, skillPath }: Placed): Copy {
  if (mode === 'copy') return trackedCopyOf(join(dir, name))
  return copyFrom(fitPlan(planTrackedCopy(realPath(join(dir, name)), skillPath), STRICTEST_DISK))
}

function isUpToDate({ written, from }: MirrorCopy, placed: Placed | undefined): boolean {
  if (placed?.written !== written) return false
  return placed.mode === 'copy' || (isFolder(pathOfPlacement(placed)) && shownBy(placed).treeHash === from)
}

/** Removes the copies that are out of date. One that was edited stays, as the person's own. */
function dropSpareCopies(ctx: Context, copies: Copies, mirrors: Mirror[]): void {
  const wanted = new Map(
    mirrors.flatMap(({ dir, placements }) => placements.map((placed) => [join(dir, placed.name), placed])),
  )
  for (const [path, copy] of copies) {
    unlessRefused(() => {
      copy.cards?.push(...saveCards(ctx, path, copy))
      if (isUnedited(path, copy)) {
        const placed = wanted.get(path)
        if (placed && !copy.skill) Object.assign(copy, contentOf(path, placed))
        if (isUpToDate(copy, placed)) return
        if (installationsIn(path).length === 0) remove(path)
      }
      copies.delete(path)
    })
  }
}

/** Call after the links are made: one that is still lacking was refused, and becomes a copy too. */
function makeCopies(ctx: Context, copies: Copies, mirror: Mirror): void {
  for (const placed of lackedBy(mirror)) {
    unlessRefused(() => {
      if (
        placed.mode === 'link'
          ? !isOurLink(placed)
          : ownershipOf(ctx, pathOfPlacement(placed), placed) !== 'ours'
      )
        return
      const { treeHash, fill } = shownBy(placed)
      const [unfinished, path] = [join(mirror.dir, '.skills-manager-copy'), join(mirror.dir, placed.name)]
      mkdirSync(mirror.dir, { recursive: true })
      remove(unfinished)
      try {
        fill(unfinished)
        const content = contentOf(unfinished, placed)
        rename(unfinished, path)
        copies.set(path, { written: placed.written, from: treeHash, ...content })
      } finally {
        remove(unfinished)
      }
    })
  }
}

const placedDirs = ({ rows }: Draft): string[] => [
  ...new Set(rows.flatMap(({ table, key }) => (table === 'sm_placements' ? String(key.dir) : []))),
]

/** Gives every worktree what its project has, or had until `draft`. Call under the lock. */
export function followProjects(ctx: Context, draft?: Draft): void {
  // A project that has just been removed, or whose first links were undone, is no longer known.
  const left = (draft?.rows ?? []).flatMap(({ table, key }) =>
    table === 'sm_projects' ? String(key.path) : [],
  )
  const mirrors = mirrorsOf(ctx, [...new Set([...knownProjects(ctx), ...left])], draft && placedDirs(draft))
  for (const top of knownProjects(ctx).flatMap((project) => repositoryAround(project) ?? [])) {
    const bare = bareRepositoryLedBy(top)
    if (bare) storeBareRepository(ctx.db, bare, top)
  }
  const copies = mirrorCopies(ctx)
  for (const path of [...copies.keys()].filter(inOriginalHome(ctx))) copies.delete(path)
  dropSpareCopies(ctx, copies, mirrors)
  mirrorLinks(ctx, mirrors)
  for (const mirror of mirrors) makeCopies(ctx, copies, mirror)
  storeMirrorCopies(ctx, copies)
}

/** Tells a person that the plan reaches further than the folders that it lists. */
export function mentionWorktrees(draft: Draft): void {
  const dirs = placedDirs(draft)
  const planned = draft.rows.flatMap(({ table, key }) =>
    table === 'sm_targets' && key.project ? String(key.project) : [],
  )
  const known = knownProjects(draft.ctx)
  const projects = [...new Set([...known, ...planned])].filter((project) =>
    dirs.some((dir) => isInside(dir, project)),
  )
  const following = checkoutsOf(projects).filter(
    ({ path }) => !known.includes(path) && !planned.includes(path),
  )
  for (const [project, { length: count }] of Map.groupBy(following, (each) => each.project))
    draft.notice('notice.worktreesFollow', { project: basename(project), count })
}

/** Takes away what mirrors the project, if that is what stands at this place. Returns whether it did. */
export function clearMirror(draft: Draft, dir: string, name: string): boolean {
  const path = join(dir, name)
  if (isMirrorLink(draft.ctx, dir, name)) draft.unlink(path)
  else if (isUnedited(path, mirrorCopies(draft.ctx).get(path))) draft.trashCopy(path)
  else return false
  return true
}
