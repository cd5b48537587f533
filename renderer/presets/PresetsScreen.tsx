import './presets.css'
import { Layers, Plus, Trophy } from 'lucide-react'
import type { Preset } from '#shared/model/targets.ts'
import { Button } from '../components/Button.tsx'
import { EmptyState, Loaded, ScreenHeader } from '../components/layout.tsx'
import { showPreset, useNavigation } from '../data/navigation.ts'
import { useQuery } from '../data/query.ts'
import { formatNumber } from '../text/format.ts'
import { t } from '../text/language.ts'
import { openNewPreset } from './NewPresetDialog.tsx'
import { PresetDetail } from './PresetDetail.tsx'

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
  )
}

export function PresetsScreen() {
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
      <Loaded answer={useQuery('presets.list', {})}>{(presets) => <Presets presets={presets} />}</Loaded>
    </>
  )
}
