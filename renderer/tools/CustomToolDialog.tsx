import { FolderOpen } from 'lucide-react'
import { useState } from 'react'
import { LINK_MODES, type LinkMode } from '#shared/model/targets.ts'
import { runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Choice, TextField } from '../components/fields.tsx'
import { request } from '../data/bridge.ts'
import { t } from '../text/language.ts'

const idFor = (name: string) => (name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join('-').slice(0, 64)

/** The core would start from the folder that the app was launched in, which a person cannot see. */
const fromHome = (path: string) => (/^(?:$|[/\\~]|[a-z]:)/i.test(path) ? path : `~/${path}`)

function CustomToolDialog({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState('')
  const [globalDir, setGlobalDir] = useState('')
  const [projectDir, setProjectDir] = useState('')
  const [mode, setMode] = useState<LinkMode>('link')
  const id = idFor(name)
  const globalLabel = t('tool.globalDir')
  const browse = async () =>
    setGlobalDir((await request('chooseFolder', { title: globalLabel })) ?? globalDir)
  const add = () =>
    runChange('tools.add', {
      id,
      name,
      mode,
      globalDir: fromHome(globalDir.trim()) || undefined,
      projectDir: projectDir.trim() || undefined,
    })

  return (
    <Dialog
      title={t('tool.add')}
      submitLabel={t('common.add')}
      canSubmit={id !== '' && (globalDir + projectDir).trim() !== ''}
      onSubmit={add}
      onClose={onClose}
    >
      <TextField label={t('common.name')} hint={id && t('tool.id', { id })} value={name} onChange={setName} />
      <TextField
        label={globalLabel}
        placeholder="~/.my-agent/skills"
        value={globalDir}
        onChange={setGlobalDir}
        action={<Button icon={FolderOpen} label={t('source.chooseFolder')} onClick={browse} />}
      />
      <TextField
        label={t('tool.projectDir')}
        placeholder=".my-agent/skills"
        value={projectDir}
        onChange={setProjectDir}
      />
      <Choice
        label={t('apply.mode')}
        value={mode}
        options={LINK_MODES.map((value) => ({
          value,
          label: t(`mode.${value}`),
          hint: t(`modeHint.${value}`),
        }))}
        onChange={setMode}
      />
    </Dialog>
  )
}

export const openCustomTool = () => openDialog((close) => <CustomToolDialog onClose={close} />)
