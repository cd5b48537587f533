import type { SkillDetail } from '#shared/model/skill.ts'
import { runChange } from '../../changes/change.tsx'
import { Button } from '../../components/Button.tsx'
import { Section } from '../../components/layout.tsx'
import { Notice } from '../../components/Notice.tsx'
import { RiskList } from '../../risks/RiskList.tsx'
import { t } from '../../text/language.ts'
import { isEditable } from '../ReadOnlyNotice.tsx'

export function Risks({ skill }: { skill: SkillDetail }) {
  const { id, held, risks } = skill
  if (risks.length === 0 && !held) return null
  return (
    <Section title={t('risk.title')}>
      {held && <Notice tone="danger">{t('risk.held')}</Notice>}
      <RiskList
        risks={risks}
        action={({ key, dismissed }) =>
          !dismissed &&
          isEditable(skill) && (
            <Button onClick={() => runChange('risks.dismiss', { id, keys: [key] })}>
              {t('risk.dismiss')}
            </Button>
          )
        }
      />
    </Section>
  )
}
