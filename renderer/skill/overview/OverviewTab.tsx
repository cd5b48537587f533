import { ChevronRight } from 'lucide-react'
import type { SkillDetail } from '#shared/model/skill.ts'
import { Button } from '../../components/Button.tsx'
import { Section } from '../../components/layout.tsx'
import { Notice } from '../../components/Notice.tsx'
import { showSkillTab } from '../../data/navigation.ts'
import { Dependencies } from '../../graph/Dependencies.tsx'
import { Misses } from '../../misses/Misses.tsx'
import { say, t } from '../../text/language.ts'
import { ReadOnlyNotice } from '../ReadOnlyNotice.tsx'
import { LockedZone, OpenZone } from '../Zone.tsx'
import { Organise } from './Organise.tsx'
import { Provenance } from './Provenance.tsx'
import { Reach } from './Reach.tsx'
import { Risks } from './Risks.tsx'
import { Variants } from './Variants.tsx'
import { WhyRanked } from './WhyRanked.tsx'

export function OverviewTab({ skill }: { skill: SkillDetail }) {
  const otherFiles = skill.files.filter(({ path }) => path !== skill.entryFile).length
  return (
    <div className="scroll padded stack loose">
      {skill.description && <p className="description">{skill.description}</p>}
      <ReadOnlyNotice skill={skill} />
      {skill.held && <Risks skill={skill} />}
      <Variants skill={skill} />
      <Reach skill={skill} />
      <Misses id={skill.id} />
      <WhyRanked skill={skill} />
      <div className="zones">
        <LockedZone skill={skill}>
          <Button
            look="quiet"
            icon={ChevronRight}
            label={t('zone.showMethod')}
            onClick={() => showSkillTab('method')}
          />
        </LockedZone>
        <OpenZone
          hint={`${t('zone.cards', { count: skill.cardCount })} · ${t('zone.files', { count: otherFiles })}`}
        >
          <Button
            look="quiet"
            icon={ChevronRight}
            label={t('zone.showCards')}
            onClick={() => showSkillTab('cards')}
          />
        </OpenZone>
      </div>
      {!skill.held && <Risks skill={skill} />}
      {skill.findings.length > 0 && (
        <Section title={t('skill.findings')}>
          <Notice tone="warning">
            {skill.findings.map(({ line, said }, index) => (
              <p key={index}>
                <b>{t('skill.line', { line })}</b> {say(said)}
              </p>
            ))}
          </Notice>
        </Section>
      )}
      <Dependencies id={skill.id} />
      {skill.kind === 'library' && !skill.missing && <Provenance skill={skill} />}
      <Organise skill={skill} />
    </div>
  )
}
