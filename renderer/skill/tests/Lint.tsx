import './tests.css'
import { Wrench } from 'lucide-react'
import { create } from 'zustand'
import type { SkillDetail } from '#shared/model/skill.ts'
import type { LintFinding } from '#shared/model/testing.ts'
import { previewChange } from '../../changes/change.tsx'
import { Button } from '../../components/Button.tsx'
import { Loaded, Section } from '../../components/layout.tsx'
import { Paged } from '../../components/Paged.tsx'
import { Severity } from '../../components/Severity.tsx'
import { Switch } from '../../components/Switch.tsx'
import { useSteadyQuery } from '../../data/query.ts'
import { folderName } from '../../text/format.ts'
import { say, t } from '../../text/language.ts'
import { LineLink } from '../LineLink.tsx'
import { isEditable } from '../ReadOnlyNotice.tsx'

const useStrict = create<boolean>(() => false)

const useLint = ({ id }: SkillDetail) => useSteadyQuery('lint.run', { targets: [id], strict: useStrict() })

function Finding({ skill, finding }: { skill: SkillDetail; finding: LintFinding }) {
  const { severity, said, line, rule } = finding
  const path = finding.path.startsWith(skill.path)
    ? finding.path.slice(skill.path.length + 1).replaceAll('\\', '/') || skill.entryFile
    : folderName(finding.path)
  return (
    <li className="row top finding">
      <Severity of={severity} />
      <span className="grow" title={rule}>
        {say(said)}
      </span>
      <LineLink path={path} line={line} />
    </li>
  )
}

function Findings({ skill, findings }: { skill: SkillDetail; findings: LintFinding[] }) {
  const isError = ({ severity }: LintFinding) => Number(severity === 'error')
  return (
    <Paged items={findings.toSorted((a, b) => isError(b) - isError(a))} size={8}>
      {(finding, index) => <Finding key={index} skill={skill} finding={finding} />}
    </Paged>
  )
}

export function LintSection({ skill }: { skill: SkillDetail }) {
  const strict = useStrict()
  const answer = useLint(skill)
  const fix = t('doctor.fix')
  return (
    <Section
      title={t('tests.layer.lint')}
      hint={t('tests.lintHint')}
      actions={
        <>
          <label className="row muted" title={t('tests.strictHint')}>
            {t('tests.strict')}
            <Switch on={strict} label={t('tests.strict')} onClick={() => useStrict.setState(!strict, true)} />
          </label>
          {isEditable(skill) && answer.data?.some(({ fixable }) => fixable) && (
            <Button
              icon={Wrench}
              onClick={() =>
                previewChange('lint.fix', { targets: [skill.id] }, { submitLabel: fix, reason: 'optional' })
              }
            >
              {fix}…
            </Button>
          )}
        </>
      }
    >
      <Loaded answer={answer}>
        {(findings) => (
          <ul className="box divided">
            <Findings skill={skill} findings={findings} />
            {findings.length === 0 && (
              <li className="row">
                <Severity of="ok" />
                {t('tests.lintClean')}
              </li>
            )}
          </ul>
        )}
      </Loaded>
    </Section>
  )
}

/** Under SKILL.md: the findings for the skill as it was last saved. */
export function LintStrip({ skill }: { skill: SkillDetail }) {
  const findings = useLint(skill).data ?? []
  if (findings.length === 0) return null
  return (
    <ul className="lint-strip divided" aria-label={t('tests.lintFindings')}>
      <Findings skill={skill} findings={findings} />
    </ul>
  )
}
