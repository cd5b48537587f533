import { useState } from 'react'
import type { CheckResult } from '#shared/model/releases.ts'
import type { SkillDetail } from '#shared/model/skill.ts'
import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Checkbox, TextField } from '../components/fields.tsx'
import { Notice } from '../components/Notice.tsx'
import { draftKey, useDraftText } from '../data/drafts.ts'
import { useQuery } from '../data/query.ts'
import { say, t } from '../text/language.ts'
import { askToCheck, CheckOutcome } from './CheckDialog.tsx'

function ReleaseDialog({ skill: { id, path } }: { skill: SkillDetail }) {
  const last = useQuery('releases.list', { id }).data?.at(-1)
  const [notes, setNotes] = useDraftText(draftKey(path, 'release'))
  const offer = useQuery('releases.offer', { id }).data
  const [typedTag, setTag] = useState<string>()
  const tag = typedTag ?? (offer?.version ? `v${offer.version.replace(/^v/i, '')}` : '')
  const [wantsCanary, setWantsCanary] = useState(true)
  const canary = wantsCanary && offer?.canary?.possible === true
  const [check, setCheck] = useState<CheckResult>()
  const verdict = check?.regression.verdict
  const refused = verdict === 'fail' || verdict === 'error'

  const release = async () => {
    const input = { id, tag, notes, canary, checked: check?.iteration }
    const plan = await previewChange('releases.create', input, { submitLabel: t('release.submit') })
    if (plan) setNotes('')
    return plan
  }

  return (
    <Dialog
      wide
      title={t('release.title', { id })}
      submitLabel={t('common.continue')}
      canSubmit={tag.trim() !== '' && !refused}
      onSubmit={release}
    >
      <TextField
        label={t('release.tag')}
        hint={last ? t('release.tagAfter', { tag: last.tag }) : t('release.firstTag')}
        value={tag}
        onChange={setTag}
      />
      <TextField multiline label={t('release.notes')} value={notes} onChange={setNotes} />
      {offer?.canary && (
        <Checkbox
          label={t('canary.offer')}
          hint={say(offer.canary.said)}
          checked={canary}
          disabled={!offer.canary.possible}
          onChange={setWantsCanary}
        />
      )}
      <Notice
        tone={refused ? 'danger' : 'info'}
        action={
          <Button onClick={() => askToCheck(id, { kind: 'release' }, setCheck)}>{t('check.submit')}…</Button>
        }
      >
        {t(`release.check.${verdict ?? 'none'}`)}
      </Notice>
      {check && <CheckOutcome result={check} />}
    </Dialog>
  )
}

export const askToRelease = (skill: SkillDetail) => openDialog(() => <ReleaseDialog skill={skill} />)
