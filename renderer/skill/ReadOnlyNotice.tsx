import { isManaged, type SkillDetail } from '#shared/model/skill.ts'
import { Button } from '../components/Button.tsx'
import { Notice } from '../components/Notice.tsx'
import { showScreen } from '../data/navigation.ts'
import { useAdopt } from '../library/skill-actions.ts'
import { t } from '../text/language.ts'

export const isEditable = ({ kind, missing }: SkillDetail) => isManaged(kind) && !missing

/** Says why a skill cannot be edited, and what to do about it. */
export function ReadOnlyNotice({ skill }: { skill: SkillDetail }) {
  const adopt = useAdopt()
  if (isEditable(skill)) return null
  if (skill.missing) {
    return (
      <Notice
        tone="warning"
        action={<Button onClick={() => showScreen('review')}>{t('action.review')}</Button>}
      >
        {t('skill.missing')}
      </Notice>
    )
  }
  if (skill.kind !== 'found') return <Notice>{t('skill.vendor')}</Notice>
  return (
    <Notice action={<Button onClick={() => adopt({ ids: [skill.id] })}>{t('adopt.submit')}…</Button>}>
      {t('skill.found')}
    </Notice>
  )
}
