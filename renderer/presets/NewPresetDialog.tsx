import { useState } from 'react'
import { runChange } from '../changes/change.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Choice, TextField } from '../components/fields.tsx'
import { showPreset } from '../data/navigation.ts'
import { t } from '../text/language.ts'
import { isValidTop, MemberPicker, TopFields } from './fields.tsx'

function NewPresetDialog({ initial, onClose }: { initial: string[]; onClose: () => void }) {
  const [name, setName] = useState('')
  const [kind, setKind] = useState<'list' | 'top'>('list')
  const [ids, setIds] = useState(initial)
  const [top, setTop] = useState({ count: '10', follow: false })

  const create = async () => {
    const contents = kind === 'list' ? { ids } : { top: Number(top.count), follow: top.follow }
    return (await runChange('presets.create', { name, ...contents })) && showPreset(name.trim())
  }

  return (
    <Dialog
      wide
      title={t('preset.new')}
      submitLabel={t('common.create')}
      canSubmit={name.trim() !== '' && (kind === 'list' || isValidTop(top))}
      onSubmit={create}
      onClose={onClose}
    >
      <TextField label={t('common.name')} value={name} onChange={setName} />
      <Choice
        label={t('preset.kind')}
        value={kind}
        options={[
          { value: 'list', label: t('preset.kindList') },
          { value: 'top', label: t('preset.kindTop') },
        ]}
        onChange={setKind}
      />
      {kind === 'list' ? (
        <MemberPicker chosen={ids} onChange={setIds} />
      ) : (
        <TopFields value={top} onChange={setTop} />
      )}
    </Dialog>
  )
}

export const openNewPreset = (ids: string[] = []) =>
  openDialog((close) => <NewPresetDialog initial={ids} onClose={close} />)
