import { message, type Message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { STRICTEST_DISK, unholdable } from '#core/foundation/disk/portable.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { ignoredIn } from '#core/foundation/secrets/ignored.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { isFolderName } from '#core/foundation/skill-text/names.ts'
import { changedEntries } from '#core/foundation/trees/diff.ts'
import { entryFileIn } from '#core/foundation/trees/entry.ts'
import { withPathsOf } from '#core/foundation/trees/merge.ts'
import type { Tree } from '#core/foundation/trees/tree.ts'
import { writeFolder } from '#core/foundation/trees/write-folder.ts'
import { survivingAt, survivingManifest } from '#core/kernel/history/iterations.ts'
import { inScratchFolder } from '#core/kernel/manifests/past-versions.ts'
import { withFreshCardList, withoutCardList } from '#core/features/merging/card-list.ts'
import { currentTree } from '#core/features/merging/write-tree.ts'
import type { ReleaseRow } from '#core/features/releases/records.ts'
import { oneLine } from './credits.ts'
import { declaredName, jsonFile, releaseFile, releaseFolder, type SharedRelease } from './format.ts'
import { fileWrites, publishedWith } from './outgoing.ts'
import type { Round } from './round.ts'
import { LISTED_CHARACTERS, MAX_NAMED_FILES, reasonsToWithhold, withoutIgnoredList } from './withheld.ts'

const pathsOf = (files: Tree): string[] => files.map(({ path }) => path)

export const sharedAuthor = ({ author }: { author: string }): string => clip(oneLine(author), 100) || '-'

/** By path, why a file stays here. `versions` are the skill in two folders, and either can object. */
function withheldFrom(ctx: Context, versions: SkillRow[], tree: Tree, published: Tree): Map<string, Message> {
  const unportable = unholdable(STRICTEST_DISK, pathsOf(tree), pathsOf(published))
  const withheld = new Map<string, Message>()
  for (const skill of versions) {
    const [isIgnored, reasonFor] = [ignoredIn(skill.path), reasonsToWithhold(ctx, skill, tree, published)]
    for (const entry of tree.filter(({ path }) => !withheld.has(path))) {
      const { path } = entry
      const reason = isIgnored(path)
        ? message('notice.syncIgnored', { skill: skill.id, files: path })
        : unportable.has(path)
          ? message('notice.syncUnportable', { path: `${skill.id}/${path}` })
          : reasonFor(entry)
      if (reason) withheld.set(path, reason)
    }
  }
  return withheld
}

function sharableNotes({ draft, isSecretLabel }: Round, versions: SkillRow[], release: ReleaseRow): string {
  const { ctx } = draft
  const { notes, tag } = release
  const secret = versions.find(
    ({ path }) => notes && (new SkillSecrets(ctx, path).hide(notes) !== notes || isSecretLabel(notes)),
  )
  if (!secret) return withoutCredentials(notes).replaceAll(ctx.paths.home, '~')
  draft.notice('notice.syncReleaseNotes', { skill: secret.id, tag })
  return ''
}

/**
 * Pushes a release, and returns its files there, or `undefined` if it has to stay here. A file that is withheld is
 * left as the `previous` release has it.
 */
export function pushRelease(
  round: Round,
  skill: SkillRow,
  name: string,
  release: ReleaseRow,
  previous: Tree,
): Tree | undefined {
  const { draft, library, commits } = round
  const { ctx } = draft
  const { tag, iteration, files } = release
  const whole = files ? survivingManifest(ctx, files) : survivingAt(ctx, skill, iteration)
  const [wanted, working] = [withoutCardList(ctx.snapshots, whole), library.skills.get(name)?.files ?? []]
  const published = publishedWith(ctx, skill, [...working, ...previous])

  return inScratchFolder((folder) => {
    // The release's own .gitignore and passwords count, as well as today's.
    const odd = unholdable(STRICTEST_DISK, pathsOf(whole))
    const kept = whole.filter((entry) => 'hash' in entry && entry.kept && !odd.has(entry.path))
    writeFolder(ctx.snapshots, kept, folder)
    const asReleased = { ...skill, id: `${skill.id}@${tag}`, path: folder }
    const versions = [skill, asReleased]
    const withheld = withheldFrom(ctx, versions, wanted, published)
    const entry = entryFileIn(wanted)
    if (!entry || 'link' in entry || withheld.has(entry.path)) return undefined
    const said = new Set(draft.notices.map((notice) => JSON.stringify(notice)))
    const reasons = [...withheld.values()].filter((reason) => !said.has(JSON.stringify(reason)))
    draft.notices.push(...reasons.slice(0, MAX_NAMED_FILES))

    const tree = withPathsOf(wanted, withoutCardList(ctx.snapshots, previous), (path) => withheld.has(path))
    const listed = versions.reduce(
      (each, version) => withoutIgnoredList(version, each, []),
      withFreshCardList(ctx.snapshots, tree, whole),
    )
    // What was deleted before the skill was shared may have been deleted for that very reason.
    const known = new Set(pathsOf([...currentTree(ctx, skill), ...published]))
    const old = tree.flatMap(({ path }) => (known.has(path) ? [] : path)).join(', ')
    if (old) {
      // That needs consent, so it is left for a sync that a person runs.
      if (ctx.job.isUnattended) return undefined
      draft.notice('notice.syncReleaseOldFiles', {
        skill: skill.id,
        tag,
        files: clip(old, LISTED_CHARACTERS),
      })
      round.firstPushed.push(asReleased.id)
    }

    const declared = declaredName(ctx, tree)
    const wasRenamed = declared !== skill.name && isFolderName(declared)
    const record: SharedRelease = {
      tag,
      name: wasRenamed ? declared : skill.link_name,
      notes: sharableNotes(round, [skill, { ...skill, path: folder }], release),
      author: sharedAuthor(release),
      at: new Date(release.at).toISOString(),
    }
    // The files are in one commit only. On the branch, every installer would take them for another skill.
    const path = releaseFolder(name, tag)
    const held = { files: [], stored: library.skills.get(name)?.stored ?? [], leftOut: [] }
    const writes = fileWrites(round, path, changedEntries([], listed), held)
    commits.push(
      { author: null, message: `${name}: Files of ${tag}`, files: [{ path, bytes: null }, ...writes] },
      {
        author: null,
        message: `${name}: Release ${tag}`,
        files: [{ path, bytes: null }, jsonFile(releaseFile(name, tag), record)],
      },
    )
    draft.notice('notice.syncPushRelease', { skill: skill.id, tag })
    return listed
  })
}
