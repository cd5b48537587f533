import { useState } from 'react'
import type { TargetEntry, TargetStatus } from '#shared/model/targets.ts'
import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { CostMeter } from '../components/CostMeter.tsx'
import { Badge, Path, type Tone } from '../components/layout.tsx'
import { revealFolder, revealLabel } from '../components/menu.ts'
import { MoreButton } from '../components/MoreButton.tsx'
import { SkillLink } from '../components/SkillLink.tsx'
import { VirtualList } from '../components/VirtualList.tsx'
import { PresetSwitch } from '../presets/PresetSwitch.tsx'
import { targetName } from '../text/format.ts'
import { t } from '../text/language.ts'
import { ApplyAgain } from './ApplyAgain.tsx'
import { openApply } from './ApplyDialog.tsx'
import { whereIs } from './target.ts'
import { ToolList } from './ToolList.tsx'

const TROUBLE: Partial<Record<TargetEntry['state'], Tone>> = {
  stale: 'warning',
  edited: 'warning',
  broken: 'danger',
  absent: 'danger',
}

function Entries({ entries }: { entries: TargetEntry[] }) {
  return (
    <VirtualList label={t('picker.skills')} items={entries}>
      {({ name, skill, state }) => (
        <>
          {skill ? <SkillLink id={skill} name={name} /> : name}
          <span className="grow" />
          <Badge tone={TROUBLE[state]}>{t(`entry.${state}`)}</Badge>
        </>
      )}
    </VirtualList>
  )
}

export function TargetCard({ target }: { target: TargetStatus }) {
  const { toolName, project, dir, mode, presets, on, off, entries, cost } = target
  const [open, setOpen] = useState(false)
  const where = whereIs(target)
  const singles = [...on, ...off]
  const troubled = entries.filter(({ state }) => TROUBLE[state]).length
  const behind = entries.filter(({ state }) => state === 'pinned-behind').length
  const pinned = behind + entries.filter(({ state }) => state === 'pinned').length
  const menu = [
    { label: revealLabel(), run: () => revealFolder(dir) },
    singles.length > 0 && {
      label: `${t('reach.reset')}…`,
      run: () => previewChange('targets.switch', { ...where, ids: singles, to: 'reset' }),
    },
    presets.length + on.length > 0 && {
      label: t('target.unapply'),
      run: () => previewChange('targets.unapply', where),
    },
  ]

  return (
    <article className="target box padded stack tight" aria-label={targetName(toolName, project)}>
      <div className="row">
        <div className="grow">
          <h3 className="row">
            {toolName}
            {mode === 'copy' && <Badge>{t('target.copies')}</Badge>}
          </h3>
          <Path path={dir} />
        </div>
        <CostMeter cost={cost} list={target.list} />
        <Button onClick={() => openApply({ ...where, presets })}>{t('target.choose')}</Button>
        <MoreButton groups={[menu]} />
      </div>
      <div className="row wrap">
        <PresetSwitch target={target} />
        {on.length > 0 && <Badge>{t('target.on', { count: on.length })}</Badge>}
        {off.length > 0 && <Badge>{t('target.off', { count: off.length })}</Badge>}
        {pinned > 0 && <Badge>{t('target.pinned', { count: pinned })}</Badge>}
        {behind > 0 && <Badge tone="warning">{t('target.pinnedBehind', { count: behind })}</Badge>}
        {troubled > 0 && <Badge tone="danger">{t('target.troubled', { count: troubled })}</Badge>}
        <ApplyAgain target={target} />
        <span className="grow" />
        {entries.length > 0 && (
          <Button look="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
            {t('target.entries', { count: entries.length })}
          </Button>
        )}
      </div>
      {open && entries.length > 0 && <Entries entries={entries} />}
      <ToolList target={target} />
    </article>
  )
}
