import { useState } from 'react'
import type { Preset } from '#shared/model/targets.ts'
import { runChange } from '../changes/change.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { t } from '../text/language.ts'
import { isValidTop, MemberPicker, TopFields } from './fields.tsx'

interface Props {
  preset: Preset
  onClose: () => void
}

function AddMembers({ preset: { name, listed }, onClose }: Props) {
  const [add, setAdd] = useState<string[]>([])
  return (
    <Dialog
      wide
      title={t('skill.addToPreset', { preset: name })}
      submitLabel={t('common.add')}
      canSubmit={add.length > 0}
      onSubmit={() => runChange('presets.edit', { name, add })}
      onClose={onClose}
    >
      <MemberPicker except={listed} chosen={add} onChange={setAdd} />
    </Dialog>
  )
}

function TopSettings({ preset, onClose }: Props) {
  const [top, setTop] = useState({ count: String(preset.top), follow: preset.follow })
  const save = () =>
    runChange('presets.edit', { name: preset.name, top: Number(top.count), follow: top.follow })
  return (
    <Dialog
      title={preset.name}
      submitLabel={t('common.save')}
      canSubmit={isValidTop(top)}
      onSubmit={save}
      onClose={onClose}
    >
      <TopFields value={top} onChange={setTop} />
    </Dialog>
  )
}

export const openAddMembers = (preset: Preset) =>
  openDialog((close) => <AddMembers preset={preset} onClose={close} />)
export const openTopSettings = (preset: Preset) =>
  openDialog((close) => <TopSettings preset={preset} onClose={close} />)
