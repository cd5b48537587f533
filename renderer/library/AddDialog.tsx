import { useMemo, useState } from 'react'
import type { CLASH_CHOICES } from '#shared/commands/library.ts'
import type { SourceSkill } from '#shared/model/skill.ts'
import { previewChange } from '../changes/change.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Checkbox, Choice } from '../components/fields.tsx'
import { Badge, Path } from '../components/layout.tsx'
import { SkillPicker } from '../components/SkillPicker.tsx'
import { request } from '../data/bridge.ts'
import { call } from '../data/call.ts'
import { showScreen, showSkill } from '../data/navigation.ts'
import { say, t } from '../text/language.ts'

// Importing the list itself would bring every command's schema into the window.
type ClashChoice = (typeof CLASH_CHOICES)[number]
const CHOICES: ClashChoice[] = ['keep-both', 'replace', 'skip']

function SourceNote({ skill: { state, findings } }: { skill: SourceSkill }) {
  return (
    <>
      {findings.length > 0 && (
        <span title={findings.map(({ said }) => say(said)).join('\n')}>
          <Badge>{t('state.findings')}</Badge>
        </span>
      )}
      <Badge tone={({ new: 'good', clash: 'warning', present: undefined } as const)[state]}>
        {t(`source.${state}`)}
      </Badge>
    </>
  )
}

function AddDialog({
  source,
  found,
  onClose,
}: {
  source: string
  found: SourceSkill[]
  onClose: () => void
}) {
  const skills = useMemo(() => found.map((skill) => ({ ...skill, id: skill.path })), [found])
  const [chosen, setChosen] = useState(skills.filter(({ state }) => state !== 'present').map(({ id }) => id))
  const [link, setLink] = useState(false)
  const [onClash, setOnClash] = useState<ClashChoice>('keep-both')

  const add = async () => {
    const some = chosen.length < skills.length ? chosen : undefined
    const plan = await previewChange(
      'skills.add',
      { source, skills: some, link, onClash },
      { submitLabel: t('common.add') },
    )
    const [first, ...others] = plan?.skills ?? []
    if (first && others.length === 0) showSkill(first, 'overview')
    else if (plan) showScreen('library')
    return plan
  }

  return (
    <Dialog
      wide
      title={t('action.addSkills')}
      submitLabel={t('common.preview')}
      canSubmit={chosen.length > 0}
      onSubmit={add}
      onClose={onClose}
    >
      <Path path={source} />
      <SkillPicker
        skills={skills}
        chosen={chosen}
        onChange={setChosen}
        note={(skill) => <SourceNote skill={skill} />}
      />
      {skills.some(({ id, state }) => state === 'clash' && chosen.includes(id)) && (
        <Choice
          label={t('add.onClash')}
          value={onClash}
          options={CHOICES.map((value) => ({ value, label: t(`clash.${value}`) }))}
          onChange={setOnClash}
        />
      )}
      <Checkbox label={t('add.link')} hint={t('add.linkHint')} checked={link} onChange={setLink} />
    </Dialog>
  )
}

export async function addFromSource(source: string): Promise<void> {
  const found = await call('skills.inspectSource', { source })
  openDialog((close) => <AddDialog source={source} found={found} onClose={close} />)
}

export async function chooseSource(): Promise<void> {
  const source = await request('chooseFolder', { title: t('action.addSkills') })
  if (source) await addFromSource(source)
}
