import { dirname, join } from 'node:path'
import { message, type MessageCode } from '#shared/messages.ts'
import type { Resolution } from '#shared/model/plan.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { entryAt, existingRealPath, isFolder, linkTextAt, listFolder } from '#core/foundation/disk/locate.ts'
import { trackedIn } from '#core/foundation/git/local.ts'
import { entryAmong } from '#core/foundation/skill-text/entry-file.ts'
import { hashFolder, installationsIn } from '#core/foundation/trees/tree.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { Adoption } from './adoption.ts'
import type { Arriving, Layout } from './layout.ts'
import { clearMirror } from './worktrees.ts'

export interface ConflictChoices {
  resolutions?: Record<string, Resolution> | undefined
  onConflict?: Resolution | undefined
}

function hasSameFiles(copy: string, original: string, arriving?: Arriving): boolean {
  try {
    if (arriving) return hashFolder(copy) === arriving.copy().treeHash && installationsIn(copy).length === 0
    return (
      isFolder(original) &&
      hashFolder(copy) === hashFolder(original) &&
      installationsIn(copy).every((each) => entryAt(join(original, each)))
    )
  } catch {
    // A folder that is too large or cannot be read is left for a person to judge.
    return false
  }
}

/** Deals with what stands in a skill's way, as the user chose, or else records the conflict. */
export class Conflicts {
  readonly #draft: Draft
  readonly #layout: Layout
  readonly #choices: ConflictChoices
  #started: Adoption | undefined

  constructor(draft: Draft, layout: Layout, choices: ConflictChoices) {
    this.#draft = draft
    this.#layout = layout
    this.#choices = choices
  }

  /** It indexes the whole library, and mostly nothing is in the way. */
  get #adoption(): Adoption {
    return (this.#started ??= new Adoption(this.#draft, this.#layout))
  }

  #choose(path: string, skill: SkillRow, code: MessageCode, resolutions: Resolution[], other = '') {
    const said = message(code, { path, skill: skill.id, other })
    const choice = this.#choices.resolutions?.[path] ?? this.#choices.onConflict
    if (!choice || !resolutions.includes(choice)) {
      this.#draft.conflicts.push({ path, skill: skill.id, said, resolutions })
      return undefined
    }
    if (choice === 'skip') this.#draft.notice('notice.conflictSkipped', { skill: skill.id, path })
    return choice
  }

  /** Where nothing on disk can make room, there is nothing to ask. The plan only says why the skill is skipped. */
  skipOnly(path: string, skill: SkillRow, code: MessageCode, other = ''): void {
    this.#draft.notice(code, { path, skill: skill.id, other })
  }

  /** Takes away an identical copy, or a link to one in another tool's folder. Returns false if it is neither. */
  #mergeIdentical(path: string, real: string, skill: SkillRow): boolean {
    const linkText = linkTextAt(path)
    // A link to anywhere else belongs to something that keeps it up, such as dotfiles or another app.
    const canGo = linkText === undefined ? this.#adoption.canMove(path) : this.#layout.folderAt(dirname(real))
    if (
      !canGo ||
      real === skill.path ||
      !hasSameFiles(real, skill.path, this.#layout.arriving.get(skill.path))
    )
      return false
    if (linkText === undefined) this.#draft.trash(path, skill.id, { record: null })
    else this.#draft.unlink(path, skill.id, linkText)
    this.#draft.notice('notice.merged', { path, skill: skill.id })
    return true
  }

  /** Returns true if the skill can now be placed at `dir/name`. */
  clear(dir: string, name: string, skill: SkillRow, isEditedCopy: boolean): boolean {
    const draft = this.#draft
    if (clearMirror(draft, dir, name)) return true
    const path = join(dir, name)
    const linkText = linkTextAt(path)
    const real = existingRealPath(path)
    const isSkill = real !== undefined && entryAmong(real, listFolder(real)) !== undefined
    const isRealFolder = entryAt(path)?.isDirectory()

    if (trackedIn(draft.ctx.env, dir)(name) || (isRealFolder && this.#adoption.isRegistered(path))) {
      this.skipOnly(path, skill, 'conflict.tracked')
      return false
    }
    const isUndecided = (this.#choices.resolutions?.[path] ?? this.#choices.onConflict) === undefined
    if (isUndecided && isSkill && this.#mergeIdentical(path, real, skill)) return true
    const adoptable = isSkill && (linkText !== undefined || this.#adoption.canMove(path))
    const kind = linkText ? 'link' : isRealFolder ? 'folder' : 'file'
    const resolutions: Resolution[] = adoptable ? ['adopt', 'set-aside', 'skip'] : ['set-aside', 'skip']
    const choice = this.#choose(
      path,
      skill,
      `conflict.${isEditedCopy ? 'editedCopy' : kind}`,
      resolutions,
      linkText,
    )
    if (!choice || choice === 'skip') return false

    draft.consent(choice === 'adopt' ? 'consent.adoptConflict' : 'consent.setAside', { path })
    if (choice === 'set-aside') draft.trash(path, undefined, { record: null })
    else if (linkText === undefined) this.#adoption.take(path, name, dir)
    else {
      // A skill in another tool's folder stays known as that tool's, so only the link has to go.
      if (real && !this.#layout.folderAt(dirname(real))) this.#adoption.take(real, name, dir)
      draft.unlink(path, undefined, linkText)
    }
    return true
  }
}
