import { useState } from 'react'
import type { CommandInput } from '#shared/commands/index.ts'
import { FOLLOWED, type SyncStatus } from '#shared/model/sources.ts'
import { previewChange } from '../changes/change.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Checkbox, Choice, TextField, toggled } from '../components/fields.tsx'
import { usePresets } from '../data/library.ts'
import { t } from '../text/language.ts'

const SCOPES = ['nothing', 'presets', 'all'] as const

export const sharedPresets = ({ share }: SyncStatus) => (share && 'presets' in share ? share.presets : [])

export function scopeOf(status: SyncStatus): (typeof SCOPES)[number] {
  if (status.share && 'all' in status.share && !status.unchosen) return 'all'
  return sharedPresets(status).length > 0 ? 'presets' : 'nothing'
}

export const runSync = (input: CommandInput<'sync.run'> = {}) =>
  previewChange('sync.run', input, { submitLabel: t('action.sync') })

function SharingDialog({ status }: { status: SyncStatus }) {
  const presets = usePresets()
  const [remote, setRemote] = useState(status.remote ?? '')
  const [scope, setScope] = useState(scopeOf(status))
  const [ticked, setTicked] = useState(sharedPresets(status))
  const [follow, setFollow] = useState(status.follow)
  const chosen = ticked.filter((name) => presets.some((preset) => preset.name === name))
  const share = scope === 'all' ? { all: true as const } : { presets: scope === 'presets' ? chosen : [] }
  return (
    <Dialog
      title={t('sync.setUp')}
      submitLabel={t('common.preview')}
      canSubmit={remote.trim() !== '' && (scope !== 'presets' || chosen.length > 0)}
      onSubmit={() =>
        runSync({ remote: remote === status.remote ? undefined : remote, share, follow: { what: follow } })
      }
    >
      <TextField
        label={t('sync.remote')}
        hint={t('sync.remoteHint')}
        placeholder="git@example.com:team/skills.git"
        value={remote}
        onChange={(typed) => {
          // What was chosen for one repository is not chosen for another.
          if (remote === status.remote) setScope('nothing')
          setRemote(typed)
        }}
      />
      <Choice
        label={t('sync.share')}
        value={scope}
        options={SCOPES.map((value) => ({
          value,
          label: t(`share.${value}`),
          hint: t(`shareHint.${value}`),
        }))}
        onChange={setScope}
      />
      {scope === 'presets' && (
        <div className="box choices">
          {presets.length === 0 && <p className="muted">{t('apply.noPresets')}</p>}
          {presets.map(({ name }) => (
            <Checkbox
              key={name}
              label={name}
              checked={chosen.includes(name)}
              onChange={(on) => setTicked(toggled(chosen, name, on))}
            />
          ))}
        </div>
      )}
      <Choice
        label={t('sync.follow')}
        value={follow}
        options={FOLLOWED.map((value) => ({
          value,
          label: t(`follow.${value}`),
          hint: t(`followHint.${value}`),
        }))}
        onChange={setFollow}
      />
    </Dialog>
  )
}

export const openSharing = (status: SyncStatus) => openDialog(() => <SharingDialog status={status} />)
