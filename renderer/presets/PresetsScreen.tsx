import './presets.css'
import { Layers, Plus, Trophy } from 'lucide-react'
import { Fragment } from 'react'
import type { Preset } from '#shared/model/targets.ts'
import { Button } from '../components/Button.tsx'
import { EmptyState, Loaded, ScreenHeader } from '../components/layout.tsx'
import { Tabs } from '../components/Tabs.tsx'
import { useTargets } from '../data/library.ts'
import { showPreset, showPresetsView, useNavigation } from '../data/navigation.ts'
import { useQuery } from '../data/query.ts'
import { SkillMatrix } from '../matrix/SkillMatrix.tsx'
import { formatNumber } from '../text/format.ts'
import { t } from '../text/language.ts'
import { openNewPreset } from './NewPresetDialog.tsx'
import { PresetDetail } from './PresetDetail.tsx'
import { PresetSwitch } from './PresetSwitch.tsx'

function InEachTool() {
  const targets = useTargets().filter(({ project }) => project === null)
  if (targets.length === 0) return null
  return (
    <section className="presets-in-use" aria-label={t('preset.inUse')}>
      {targets.map((target) => (
        <Fragment key={target.tool}>
          <b>{target.toolName}</b>
          <div className="row wrap">
            <PresetSwitch target={target} />
          </div>
        </Fragment>
      ))}
      <p className="hint">{t('preset.switchHint')}</p>
    </section>
  )
}

function Presets({ presets }: { presets: Preset[] }) {
  const wanted = useNavigation(({ preset }) => preset)
  const selected = presets.find(({ name }) => name === wanted) ?? presets[0]
  if (!selected) {
    return (
      <EmptyState
        icon={Layers}
        title={t('preset.empty')}
        hint={t('preset.emptyHint')}
        actions={
          <Button look="primary" onClick={() => openNewPreset()}>
            {t('preset.first')}
          </Button>
        }
      />
    )
  }
  return (
    <>
      <InEachTool />
      <div className="presets">
        <nav className="scroll" aria-label={t('action.presets')}>
          {presets.map(({ name, top, members }) => (
            <button
              key={name}
              type="button"
              className="nav-item"
              aria-current={name === selected.name}
              onClick={() => showPreset(name)}
            >
              {top === null ? <Layers /> : <Trophy />}
              <span className="clip grow">{name}</span>
              <span className="muted">{formatNumber(members.length)}</span>
            </button>
          ))}
        </nav>
        <div className="fill">
          <PresetDetail key={selected.name} preset={selected} />
        </div>
      </div>
    </>
  )
}

export function PresetsScreen() {
  const view = useNavigation(({ presetsView }) => presetsView)
  const presets = useQuery('presets.list', {})
  return (
    <>
      <ScreenHeader
        title={t('action.presets')}
        hint={t('preset.hint')}
        actions={
          <Button icon={Plus} onClick={() => openNewPreset()}>
            {t('preset.new')}
          </Button>
        }
      />
      <Tabs
        tabs={[
          { value: 'presets', label: t('action.presets') },
          { value: 'matrix', label: t('matrix.title') },
        ]}
        value={view}
        onChange={showPresetsView}
      >
        {view === 'matrix' ? (
          <SkillMatrix />
        ) : (
          <Loaded answer={presets}>{(all) => <Presets presets={all} />}</Loaded>
        )}
      </Tabs>
    </>
  )
}
