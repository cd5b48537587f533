import type { SkillDetail } from '#shared/model/skill.ts'
import { openCompare } from '../../compare/CompareDialog.tsx'
import { differenceText } from '../../compare/VariantBadge.tsx'
import { Button } from '../../components/Button.tsx'
import { Badge, Section } from '../../components/layout.tsx'
import { showSkill } from '../../data/navigation.ts'
import { t } from '../../text/language.ts'

/** The skill's original, or the copies that were made of it. */
export function Variants({ skill }: { skill: SkillDetail }) {
  const versions = skill.variantOf ? [skill.variantOf] : skill.variants
  if (versions.length === 0) return null
  return (
    <Section title={t(skill.variantOf ? 'variant.original' : 'variant.title')}>
      <ul className="box divided">
        {versions.map(({ id, ...difference }) => (
          <li key={id} className="row">
            <span className="grow">
              <Button look="link" onClick={() => showSkill(id)}>
                {id}
              </Button>
            </span>
            <Badge>{differenceText({ id, ...difference })}</Badge>
            <Button onClick={() => openCompare(skill.id, id)}>{t('compare.open')}…</Button>
          </li>
        ))}
      </ul>
    </Section>
  )
}
