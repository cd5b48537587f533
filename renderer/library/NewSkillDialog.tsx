import { useState } from 'react'
import { TEMPLATES, type Template } from '#shared/model/skill.ts'
import { runChange } from '../changes/change.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Choice, TextField } from '../components/fields.tsx'
import { showSkill } from '../data/navigation.ts'
import { t, useLanguage } from '../text/language.ts'

function NewSkillDialog({ onClose }: { onClose: () => void }) {
  const language = useLanguage()
  const [name, setName] = useState('')
  const [description, setDescription] = useState('')
  const [template, setTemplate] = useState<Template>('basic')

  const create = async () => {
    const plan = await runChange('skills.create', {
      name,
      description: description.trim() || undefined,
      template,
      language,
    })
    if (plan?.skills[0]) showSkill(plan.skills[0], 'method')
    return plan
  }

  return (
    <Dialog
      title={t('action.newSkill')}
      submitLabel={t('common.create')}
      canSubmit={name.trim() !== ''}
      onSubmit={create}
      onClose={onClose}
    >
      <TextField label={t('common.name')} placeholder="release-notes" value={name} onChange={setName} />
      <TextField
        multiline
        label={t('new.description')}
        hint={t('new.descriptionHint')}
        value={description}
        onChange={setDescription}
      />
      <Choice
        label={t('new.template')}
        value={template}
        options={TEMPLATES.map((value) => ({
          value,
          label: t(`template.${value}`),
          hint: t(`templateHint.${value}`),
        }))}
        onChange={setTemplate}
      />
    </Dialog>
  )
}

export const openNewSkill = () => openDialog((close) => <NewSkillDialog onClose={close} />)
