import { useState } from 'react'
import { isManaged } from '#shared/model/skill.ts'
import { EXPORT_FORMATS, type ExportFormat } from '#shared/model/sources.ts'
import { runChange } from '../changes/change.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Choice } from '../components/fields.tsx'
import { SkillPicker } from '../components/SkillPicker.tsx'
import { request } from '../data/bridge.ts'
import { useSkills } from '../data/library.ts'
import { SecretsButton } from '../secrets/SecretsDialog.tsx'
import { t } from '../text/language.ts'

/** If neither is given, the dialog asks which skills to export. */
interface Subject {
  ids?: string[]
  preset?: string
}

function ExportDialog({ ids, preset }: Subject) {
  const skills = useSkills().filter(({ kind }) => isManaged(kind))
  const [chosen, setChosen] = useState(ids ?? [])
  const [wanted, setWanted] = useState<ExportFormat>('skill')
  const picks = !ids && !preset
  const only = chosen.length === 1 ? chosen[0] : undefined
  // A .skill file holds one skill.
  const formats = EXPORT_FORMATS.filter((format) => format !== 'skill' || only)
  const format = formats.includes(wanted) ? wanted : 'zip'
  const name = preset ?? only
  const title = picks
    ? t('action.export')
    : t('export.title', { what: name ?? t('common.skills', { count: chosen.length }) })

  const save = async () => {
    const to = await request('chooseDestination', {
      title,
      name: name ?? 'skills',
      extension: format === 'folder' ? null : format,
    })
    return to && runChange('skills.export', { ...(preset ? { preset } : { ids: chosen }), to, format })
  }

  return (
    <Dialog
      wide={picks}
      title={title}
      submitLabel={`${t('export.submit')}…`}
      canSubmit={preset !== undefined || chosen.length > 0}
      onSubmit={save}
    >
      {picks && <SkillPicker skills={skills} chosen={chosen} onChange={setChosen} />}
      <Choice
        label={t('export.format')}
        value={format}
        options={formats.map((value) => ({
          value,
          label: t(`format.${value}`),
          hint: t(`formatHint.${value}`),
        }))}
        onChange={setWanted}
      />
      <div className="row">
        <p className="muted grow">{t('export.hint')}</p>
        <SecretsButton ids={chosen.length > 0 ? chosen : undefined} />
      </div>
    </Dialog>
  )
}

export const openExport = (subject: Subject = {}) => openDialog(() => <ExportDialog {...subject} />)
