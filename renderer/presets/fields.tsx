import { useMemo } from 'react'
import type { SkillSummary } from '#shared/model/skill.ts'
import { Checkbox, TextField } from '../components/fields.tsx'
import { Badge } from '../components/layout.tsx'
import { SkillPicker } from '../components/SkillPicker.tsx'
import { useSkills } from '../data/library.ts'
import { folderName } from '../text/format.ts'
import { t } from '../text/language.ts'

export interface TopChoice {
  count: string
  follow: boolean
}

export const isValidTop = ({ count }: TopChoice) => /^[1-9]\d{0,4}$/.test(count.trim())

export function TopFields({ value, onChange }: { value: TopChoice; onChange: (value: TopChoice) => void }) {
  return (
    <>
      <TextField
        label={t('preset.count')}
        hint={t('preset.countHint')}
        value={value.count}
        onChange={(count) => onChange({ ...value, count })}
      />
      <Checkbox
        label={t('preset.follow')}
        hint={t('preset.followHint')}
        checked={value.follow}
        onChange={(follow) => onChange({ ...value, follow })}
      />
    </>
  )
}

function WhatItTakes({ skill: { kind, project } }: { skill: SkillSummary }) {
  return (
    <>
      {project && <Badge>{t('picker.ofProject', { project: folderName(project) })}</Badge>}
      {kind === 'found' && <Badge>{t('picker.willAdopt')}</Badge>}
      {kind === 'plugin' && <Badge tone="accent">{t('picker.willCopy')}</Badge>}
    </>
  )
}

export function MemberPicker({
  except,
  ...picker
}: {
  except?: string[]
  chosen: string[]
  onChange: (chosen: string[]) => void
}) {
  const skills = useSkills()
  const candidates = useMemo(() => {
    const taken = new Set(except)
    return skills
      .filter(({ id, kind }) => kind !== 'builtin' && !taken.has(id))
      .map((skill) => ({ ...skill, name: skill.id }))
  }, [skills, except])
  return (
    <>
      <SkillPicker skills={candidates} note={(skill) => <WhatItTakes skill={skill} />} {...picker} />
      {candidates.some(({ kind }) => kind === 'found' || kind === 'plugin') && (
        <p className="hint">{t('picker.hint')}</p>
      )}
    </>
  )
}
