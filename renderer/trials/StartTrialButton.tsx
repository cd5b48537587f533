import { FolderOpen } from 'lucide-react'
import { useState } from 'react'
import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Checkbox, toggled } from '../components/fields.tsx'
import { Badge } from '../components/layout.tsx'
import { useProjects } from '../data/library.ts'
import { useQuery } from '../data/query.ts'
import { folderName } from '../text/format.ts'
import { shortenPath, t } from '../text/language.ts'
import { chooseProject } from '../tools/ApplyDialog.tsx'

interface Props {
  skill: string
  proposal: number
}

function StartDialog({ skill, proposal }: Props) {
  const [projects, setProjects] = useState<string[]>([])
  const known = useProjects().flatMap(({ path, missing }) => (missing ? [] : path))
  const paths = [...new Set([...known, ...projects])]
  const add = async () => {
    const path = await chooseProject()
    if (path) setProjects(toggled(projects, path, true))
  }
  return (
    <Dialog
      title={t('trial.startTitle', { skill })}
      submitLabel={t('common.preview')}
      canSubmit={projects.length > 0}
      onSubmit={() =>
        previewChange('trials.start', { proposal, projects }, { submitLabel: t('trial.submit') })
      }
    >
      <p className="hint">{t('trial.startHint')}</p>
      <fieldset className="field">
        <legend>{t('trial.projects')}</legend>
        <div className="box choices">
          {paths.map((path) => (
            <Checkbox
              key={path}
              label={folderName(path)}
              hint={shortenPath(path)}
              checked={projects.includes(path)}
              onChange={(on) => setProjects(toggled(projects, path, on))}
            />
          ))}
          {paths.length === 0 && <p className="muted">{t('trial.noProjects')}</p>}
        </div>
      </fieldset>
      <div className="row">
        <Button icon={FolderOpen} onClick={add}>
          {t('project.choose')}
        </Button>
      </div>
    </Dialog>
  )
}

export function StartTrialButton({ skill, proposal }: Props) {
  const running = useQuery('trials.list', { id: skill }).data?.find(({ state }) => state === 'running')
  if (running?.proposal === proposal) return <Badge tone="accent">{t('entry.trial')}</Badge>
  return (
    <Button
      disabled={running !== undefined}
      title={running && t('trial.oneAtATime')}
      onClick={() => openDialog(() => <StartDialog skill={skill} proposal={proposal} />)}
    >
      {t('trial.start')}
    </Button>
  )
}
