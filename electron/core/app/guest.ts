import { dirname, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { readMeta, writeMeta } from '#core/foundation/db/database.ts'
import { isFolder, isInside, listFolder } from '#core/foundation/disk/locate.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'

const UPLOAD_CONSENT = 'upload_consent'

function hasBackupRemote(skillsFolder: string): boolean {
  const config = join(skillsFolder, '.git', 'config')
  return /^[ \t]*\[remote\b/m.test(textIfAny(config) ?? '')
}

/** Another app may use the same `skills/` folder. This keeps an operation from surprising either side. */
export function guardSharedLibrary(draft: Draft): void {
  const { db, paths } = draft.ctx
  const writes = draft.steps.filter(
    (step) =>
      isInside(step.path, paths.skills) || (step.kind === 'move' && isInside(step.from, paths.skills)),
  )
  if (writes.length === 0) return

  const theirMetadata = join(paths.skills, '.skills-manager')
  const listsNoSkills =
    isFolder(theirMetadata) &&
    !listFolder(join(theirMetadata, 'skills')).some(({ name }) => name.endsWith('.json'))
  if (listsNoSkills && writes.some((step) => step.kind === 'move' && dirname(step.path) === paths.skills)) {
    throw new Refusal('error.otherAppWouldBreak', { path: theirMetadata })
  }
  if (!readMeta(db, UPLOAD_CONSENT) && hasBackupRemote(paths.skills))
    draft.consent('consent.upload', { path: paths.skills })
}

export function rememberUploadConsent(draft: Draft): void {
  if (draft.consents.some(({ code }) => code === 'consent.upload'))
    writeMeta(draft.ctx.db, UPLOAD_CONSENT, 'given')
}
