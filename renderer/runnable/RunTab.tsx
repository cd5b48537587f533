import './runnable.css'
import type { Manifest, Runnable } from '#shared/model/runnable.ts'
import type { SkillDetail } from '#shared/model/skill.ts'
import { runChange } from '../changes/change.tsx'
import { Notices } from '../changes/PlanParts.tsx'
import { PreviewButton } from '../changes/PreviewButton.tsx'
import { Button } from '../components/Button.tsx'
import { Choice } from '../components/fields.tsx'
import { Loaded, Setting } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { Switch } from '../components/Switch.tsx'
import { showSkillTab } from '../data/navigation.ts'
import { useQuery } from '../data/query.ts'
import { t } from '../text/language.ts'
import { CanaryNotice } from '../trials/Trials.tsx'
import { Health } from './Health.tsx'
import { Playground } from './Playground.tsx'
import { Ready } from './Ready.tsx'
import { RunForm } from './RunForm.tsx'
import { PARTS, usePart } from './view.ts'

function Trust({ runnable: { id, trust } }: { runnable: Runnable }) {
  if (trust === 'trusted') return null
  const ask = <PreviewButton label={t('run.trust')} command="runnables.trust" input={{ id }} />
  return (
    <Notice tone="warning" action={ask}>
      {t(`run.${trust}`)}
    </Notice>
  )
}

function Permissions({ runnable, manifest }: { runnable: Runnable; manifest: Manifest }) {
  const { id, trust, onPrompt, served } = runnable
  const { writes, model } = manifest.executor
  const barred = (writes && t('run.onPromptWrites')) || (model && t('run.onPromptModel'))
  return (
    <div className="box divided">
      <Setting title={t('run.onPrompt')} hint={barred || t('run.onPromptHint')}>
        <Switch
          on={onPrompt}
          label={t('run.onPrompt')}
          disabled={!onPrompt && (Boolean(barred) || trust !== 'trusted')}
          onClick={() => runChange('runnables.onPrompt', { id, allowed: !onPrompt })}
        />
      </Setting>
      {(trust === 'trusted' || served?.trusted) && (
        <Setting title={t('run.trusted')} hint={t('run.trustedHint')}>
          <Button onClick={() => runChange('runnables.trust', { id, trusted: false })}>
            {t('run.distrust')}
          </Button>
        </Setting>
      )}
    </div>
  )
}

function Problems({ runnable: { file, problems } }: { runnable: Runnable }) {
  const open = () => showSkillTab('files', { path: file, line: 1 })
  return (
    <Notices
      tone="danger"
      notices={problems}
      action={<Button onClick={open}>{t('run.openFile', { file })}</Button>}
    />
  )
}

function Parts({ runnable }: { runnable: Runnable }) {
  const part = usePart()
  const { id, served, trust } = runnable
  const manifest = served?.manifest ?? runnable.manifest
  if (!manifest) return <Problems runnable={runnable} />
  return (
    <>
      <div className="row apart uncaptioned">
        <Choice
          label={t('run.parts')}
          value={part}
          options={PARTS.map((value) => ({ value, label: t(`run.part.${value}`) }))}
          onChange={(value) => usePart.setState(value, true)}
        />
        <span className="hint clip">{t('run.version', { version: manifest.version })}</span>
      </div>
      {runnable.manifest ? <Trust runnable={runnable} /> : <Problems runnable={runnable} />}
      <CanaryNotice skill={id} />
      {part === 'form' && (
        <>
          <RunForm id={id} manifest={manifest} trusted={served?.trusted ?? trust === 'trusted'} />
          <Permissions runnable={runnable} manifest={manifest} />
        </>
      )}
      {part === 'routing' && <Playground />}
      {part === 'health' && <Health skill={id} />}
      {part === 'ready' && <Ready skill={id} />}
    </>
  )
}

export function RunTab({ skill }: { skill: SkillDetail }) {
  return (
    <div className="scroll padded stack">
      <Loaded answer={useQuery('runnables.list', { id: skill.id })}>
        {([runnable]) => runnable && <Parts runnable={runnable} />}
      </Loaded>
    </div>
  )
}
