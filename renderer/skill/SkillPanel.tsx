import './skill.css'
import { Lock, LockOpen, Maximize2, Minimize2, Pin, PinOff, X } from 'lucide-react'
import { useEffect, useState, type ComponentType } from 'react'
import { flushSync } from 'react-dom'
import { isManaged, type SkillDetail } from '#shared/model/skill.ts'
import { runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Loaded, Path } from '../components/layout.tsx'
import { MoreButton } from '../components/MoreButton.tsx'
import { Tabs } from '../components/Tabs.tsx'
import { request } from '../data/bridge.ts'
import { draftKey, useDraftKeys, type DraftKind } from '../data/drafts.ts'
import { closeSkill, showSkillTab, SKILL_TABS, useNavigation, type SkillTab } from '../data/navigation.ts'
import { useQuery, useSteadyQuery } from '../data/query.ts'
import { useSkillMenu } from '../library/skill-actions.ts'
import { StateBadges } from '../library/SkillCells.tsx'
import { TABLE_ID } from '../library/SkillTable.tsx'
import { RunTab } from '../runnable/RunTab.tsx'
import { t } from '../text/language.ts'
import { CardsTab } from './cards/CardsTab.tsx'
import { FilesTab } from './files/FilesTab.tsx'
import { HistoryTab } from './HistoryTab.tsx'
import { ImproveTab } from './improve/ImproveTab.tsx'
import { MethodTab } from './method/MethodTab.tsx'
import { OverviewTab } from './overview/OverviewTab.tsx'
import { isEditable } from './ReadOnlyNotice.tsx'
import { TestsTab } from './tests/TestsTab.tsx'

const VIEWS: Record<SkillTab, ComponentType<{ skill: SkillDetail }>> = {
  overview: OverviewTab,
  run: RunTab,
  method: MethodTab,
  cards: CardsTab,
  files: FilesTab,
  tests: TestsTab,
  improve: ImproveTab,
  history: HistoryTab,
}

const DRAFTS: Partial<Record<SkillTab, DraftKind[]>> = {
  method: ['method'],
  cards: ['cards', 'jot', 'distilled'],
  files: ['files'],
  tests: ['cases'],
}

function TabLabel({ skill, tab }: { skill: SkillDetail; tab: SkillTab }) {
  const keys = useDraftKeys()
  const unsaved = DRAFTS[tab]?.some((kind) => keys.some((key) => key.startsWith(draftKey(skill.path, kind))))
  return (
    <>
      {tab === 'method' && (skill.protection === 'mutable' ? <LockOpen /> : <Lock />)}
      {t(`tab.${tab}`)}
      {tab === 'cards' && skill.cardCount > 0 && <span className="muted">{skill.cardCount}</span>}
      {unsaved && <i className="dot" title={t('state.unsaved')} />}
    </>
  )
}

function SkillTabs({ skill }: { skill: SkillDetail }) {
  const wanted = useNavigation(({ skillTab }) => skillTab)
  // A manifest.yaml may belong to another program, so the file is only a guess until the core answers.
  const runnables = useQuery('runnables.list', { id: skill.id }).data
  const isRunnable = runnables
    ? runnables.length > 0
    : skill.files.some(({ path }) => path === 'manifest.yaml')
  const applies: Partial<Record<SkillTab, boolean>> = {
    run: isRunnable,
    tests: !skill.missing,
    improve: isEditable(skill),
    history: isManaged(skill.kind),
  }
  const tabs = SKILL_TABS.filter((tab) => applies[tab] ?? true)
  const tab = tabs.includes(wanted) ? wanted : 'overview'
  const View = VIEWS[tab]
  return (
    <Tabs
      value={tab}
      onChange={showSkillTab}
      tabs={tabs.map((value) => ({ value, label: <TabLabel skill={skill} tab={value} /> }))}
    >
      <View key={skill.id} skill={skill} />
    </Tabs>
  )
}

function SkillButtons({ skill }: { skill: SkillDetail }) {
  const menuFor = useSkillMenu()
  return (
    <>
      <Button
        look="quiet"
        icon={skill.pinned ? PinOff : Pin}
        label={skill.pinned ? t('skill.unpin') : t('skill.pin')}
        onClick={() => runChange('skills.annotate', { ids: [skill.id], pinned: !skill.pinned })}
      />
      <MoreButton groups={menuFor([skill])} />
    </>
  )
}

function close(): void {
  flushSync(closeSkill)
  document.getElementById(TABLE_ID)?.focus()
}

const KEEPS_ESCAPE = 'dialog, input:not([type=checkbox], [type=radio]), textarea, select, .code-editor'

function closeOnEscape({ key, target, defaultPrevented }: KeyboardEvent): void {
  const busy = target instanceof Element && target.closest(KEEPS_ESCAPE)
  if (key === 'Escape' && !defaultPrevented && !busy) close()
}

export function SkillPanel({ id }: { id: string }) {
  const [expanded, setExpanded] = useState(false)
  // The last skill stays until the next has arrived, so that stepping through the list does not flicker.
  // Meanwhile it is inert: a click must not land on a skill that is about to be replaced.
  const shown = useSteadyQuery('skills.show', { id, withTargets: true })
  const skill = shown.data
  const title = skill?.id ?? id

  useEffect(() => {
    window.addEventListener('keydown', closeOnEscape)
    return () => window.removeEventListener('keydown', closeOnEscape)
  }, [])

  useEffect(() => {
    void request('watchSkill', id)
    return () => void request('watchSkill', null)
  }, [id])

  return (
    <aside
      className={expanded ? 'skill-panel expanded' : 'skill-panel'}
      aria-label={title}
      inert={title !== id}
    >
      <header>
        <div className="row">
          <h2 className="clip">{title}</h2>
          {skill && <StateBadges skill={skill} />}
          <span className="grow" />
          {skill && <SkillButtons skill={skill} />}
          <Button
            look="quiet"
            className="expand"
            icon={expanded ? Minimize2 : Maximize2}
            label={expanded ? t('skill.collapse') : t('skill.expand')}
            onClick={() => setExpanded(!expanded)}
          />
          <Button look="quiet" icon={X} label={t('common.close')} onClick={close} />
        </div>
        {skill && <Path path={skill.path} />}
      </header>
      <Loaded answer={shown}>{(loaded) => <SkillTabs skill={loaded} />}</Loaded>
    </aside>
  )
}
