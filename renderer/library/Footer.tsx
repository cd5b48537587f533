import { ChevronDown, X } from 'lucide-react'
import type { SkillSummary } from '#shared/model/skill.ts'
import { SIGNALS } from '#shared/score.ts'
import { Button } from '../components/Button.tsx'
import { showMenu } from '../components/menu.ts'
import { t } from '../text/language.ts'
import { useSkillActions } from './skill-actions.ts'
import { checkOnly, useView } from './view.ts'

function BulkActions({ skills }: { skills: SkillSummary[] }) {
  const { presets, tools, organise, manage } = useSkillActions()(skills)
  const menus = [
    { label: t('facet.preset'), items: presets },
    { label: t('column.tools'), items: tools },
    { label: t('skill.organise'), items: organise },
  ]
  return (
    <footer className="library-footer selecting">
      <Button look="quiet" icon={X} label={t('library.deselect')} onClick={() => checkOnly([])} />
      <b className="grow">{t('common.selected', { count: skills.length })}</b>
      {menus
        .filter(({ items }) => items.length > 0)
        .map(({ label, items }) => (
          <Button key={label} onClick={(event) => showMenu(event, items)}>
            {label}
            <ChevronDown />
          </Button>
        ))}
      {manage.map(({ label, run }) => (
        <Button key={label} onClick={run}>
          {label}
        </Button>
      ))}
    </footer>
  )
}

/** Bulk actions reach only skills that are both ticked and shown, never one that a filter hides. */
export function Footer({ shown, total }: { shown: SkillSummary[]; total: number }) {
  const checked = useView((view) => view.checked)
  const selected = checked.size > 0 ? shown.filter(({ id }) => checked.has(id)) : []
  if (selected.length > 0) return <BulkActions skills={selected} />
  return (
    <footer className="library-footer muted">
      <span className="grow">
        {shown.length === total
          ? t('common.skills', { count: total })
          : t('library.shown', { shown: shown.length, total })}
      </span>
      {SIGNALS.map((name) => (
        <span key={name} className="legend" title={t(`signalHint.${name}`)}>
          <i className="swatch" data-signal={name} />
          {t(`signal.${name}`)}
        </span>
      ))}
      <span className="legend">
        <i className="swatch assumed" data-signal="community" />
        {t('why.notMeasured')}
      </span>
    </footer>
  )
}
