import { useVirtualizer } from '@tanstack/react-virtual'
import { ArrowDown, ArrowUp } from 'lucide-react'
import {
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
} from 'react'
import type { SkillSummary } from '#shared/model/skill.ts'
import { showMenu } from '../components/menu.ts'
import { attempt } from '../components/toasts.ts'
import { skillPathOf, useDraftKeys } from '../data/drafts.ts'
import { useToolName } from '../data/library.ts'
import { closeSkill, showSkill, useNavigation } from '../data/navigation.ts'
import { formatNumber } from '../text/format.ts'
import { holdsCommandKey } from '../text/keys.ts'
import { t } from '../text/language.ts'
import { COLUMNS, type Row } from './arrange.ts'
import { removeSkills, useSkillMenu } from './skill-actions.ts'
import { SkillCells } from './SkillCells.tsx'
import { useFacetLabel } from './use-facets.ts'
import { check, checkOnly, sortBy, useView } from './view.ts'

export const TABLE_ID = 'skill-table'
const HEADING_HEIGHT = 30
/** A name and two lines of description. */
const ROW_HEIGHT = 66
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 8,
  PageUp: -8,
  End: Infinity,
  Home: -Infinity,
}

/** As text, so that the same places are the same value. */
function placesOfHeadings(rows: Row[]): string {
  const places: number[] = []
  rows.forEach(({ kind }, index) => kind !== 'skill' && places.push(index))
  return JSON.stringify(places)
}

function Head({ all }: { all: SkillSummary[] }) {
  const { sort, checked } = useView()
  const Arrow = sort.descending ? ArrowDown : ArrowUp
  const direction = sort.descending ? 'descending' : 'ascending'
  return (
    <thead>
      <tr>
        <th className="cell-check">
          <input
            type="checkbox"
            aria-label={t('picker.all')}
            checked={all.every(({ id }) => checked.has(id))}
            onChange={(event) => checkOnly(event.target.checked ? all.map(({ id }) => id) : [])}
          />
        </th>
        {COLUMNS.map((column) => (
          <th
            key={column}
            className={`cell-${column}`}
            aria-sort={sort.column === column ? direction : undefined}
          >
            <button type="button" title={t(`columnHint.${column}`)} onClick={() => sortBy(column)}>
              {t(`column.${column}`)}
              {sort.column === column && <Arrow />}
            </button>
          </th>
        ))}
      </tr>
    </thead>
  )
}

export function SkillTable({
  rows,
  shown,
  all,
  ranked,
  isWhole,
  foundIsUsual,
}: {
  rows: Row[]
  shown: SkillSummary[]
  /** What selecting all takes. Weak matches below better ones are left out. */
  all: SkillSummary[]
  /** The whole list, best first. */
  ranked: SkillSummary[]
  /** False while only the first rows have arrived, which are too few to count. */
  isWhole: boolean
  foundIsUsual: boolean
}) {
  const { checked, group, search, filters, only, sort } = useView()
  const openSkill = useNavigation(({ skill }) => skill)
  const unsaved = new Set(useDraftKeys().map(skillPathOf))
  const toolName = useToolName()
  const labelOf = useFacetLabel()
  const menuFor = useSkillMenu()
  const scroller = useRef<HTMLDivElement>(null)
  const headings = useMemo(() => placesOfHeadings(rows), [rows])
  // oxlint-disable-next-line react/incompatible-library -- It only clashes with React Compiler, which is not used.
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => (rows[index]?.kind === 'skill' ? ROW_HEIGHT : HEADING_HEIGHT),
    // A new function makes it ask for the heights again, which it must when the headings have moved.
    getItemKey: useMemo(() => {
      const places = new Set(JSON.parse(headings) as number[])
      return (index: number) => (places.has(index) ? -1 - index : index)
    }, [headings]),
    overscan: 2,
    scrollMargin: HEADING_HEIGHT,
    scrollPaddingStart: 2 * HEADING_HEIGHT,
  })

  const skillAt = (index: number) => (rows[index]?.kind === 'skill' ? rows[index].skill : undefined)
  const indexOf = (id?: string | null) => rows.findIndex((row) => row.kind === 'skill' && row.skill.id === id)
  // The cursor follows its skill when the ranking moves. The index tells apart a skill that is in two groups.
  const [mark, setMark] = useState<{ id?: string; index: number }>({ index: 0 })
  const marked = mark.id !== undefined && skillAt(mark.index)?.id === mark.id ? mark.index : indexOf(mark.id)
  const cursor = marked >= 0 ? marked : Number(!skillAt(0))

  const moveTo = (index: number, extend = false) => {
    const range = rows.slice(Math.min(cursor, index), Math.max(cursor, index) + 1)
    if (extend)
      check(
        range.flatMap((row) => (row.kind === 'skill' ? [row.skill.id] : [])),
        true,
      )
    setMark({ id: skillAt(index)?.id, index })
    virtualizer.scrollToIndex(index)
  }

  useEffect(() => {
    scroller.current?.scrollTo({ top: 0 })
  }, [search, filters, only, group, sort])

  const reveal = useEffectEvent((id: string | null) => {
    if (indexOf(id) >= 0 && skillAt(cursor)?.id !== id) moveTo(indexOf(id))
  })
  useEffect(() => reveal(openSkill), [openSkill])

  const subjects = (skill: SkillSummary) =>
    checked.has(skill.id) ? shown.filter(({ id }) => checked.has(id)) : [skill]

  const press = (event: KeyboardEvent) => {
    const skill = skillAt(cursor)
    const step = STEPS[event.key]
    if (!skill || event.target !== event.currentTarget) return
    if (step) {
      let index = Math.max(0, Math.min(rows.length - 1, cursor + step))
      if (!skillAt(index)) index += step < 0 && index > 0 ? -1 : 1
      moveTo(index, event.shiftKey)
      if (openSkill !== null) showSkill(skillAt(index)?.id ?? openSkill)
    } else if (event.key === 'Enter') showSkill(skill.id)
    else if (event.key === ' ') check([skill.id], !checked.has(skill.id))
    else if (event.key === 'a' && holdsCommandKey(event)) checkOnly(all.map(({ id }) => id))
    else if (event.key === 'Escape' && checked.size > 0) checkOnly([])
    else if (event.key === 'Escape') closeSkill()
    else if (event.key === 'Delete' || event.key === 'Backspace')
      void attempt(() => removeSkills(subjects(skill)))
    else return
    event.preventDefault()
  }

  const click = (event: MouseEvent, index: number, { id }: SkillSummary) => {
    document.getElementById(TABLE_ID)?.focus({ preventScroll: true })
    moveTo(index, event.shiftKey)
    if (event.shiftKey) return
    const onCheckbox = event.target instanceof Element && event.target.closest('.cell-check')
    if (onCheckbox || holdsCommandKey(event)) check([id], !checked.has(id))
    else showSkill(id)
  }

  const offerMenu = (event: MouseEvent, index: number) => {
    const skill = skillAt(index)
    event.stopPropagation()
    if (!skill) return
    moveTo(index)
    void showMenu(event, ...menuFor(subjects(skill)))
  }

  return (
    <div ref={scroller} className="skill-table scroll">
      <table
        id={TABLE_ID}
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-to-interactive-role -- ARIA allows it on a table.
        role="grid"
        tabIndex={0}
        aria-label={t('picker.skills')}
        aria-multiselectable
        aria-rowcount={rows.length + 1}
        aria-activedescendant={`skill-row-${cursor}`}
        onKeyDown={press}
        onContextMenu={(event) => offerMenu(event, cursor)}
      >
        <Head all={all} />
        <tbody
          className={checked.size > 0 ? 'ticking' : undefined}
          style={{ height: virtualizer.getTotalSize() }}
        >
          {virtualizer.getVirtualItems().map(({ index, start, size }) => {
            const row = rows[index]
            const place = {
              id: `skill-row-${index}`,
              'aria-rowindex': index + 2,
              style: { top: start - HEADING_HEIGHT, height: size },
            }
            if (row?.kind === 'section') {
              return (
                <tr key={index} {...place} className="section-row">
                  <td>
                    <b>{t(`use.${row.section}`)}</b> <span>{isWhole && formatNumber(row.count)}</span>{' '}
                    <span className="muted clip">{t(`useHint.${row.section}`)}</span>
                  </td>
                </tr>
              )
            }
            if (row?.kind !== 'skill') {
              return (
                row &&
                group && (
                  <tr key={index} {...place} className="group-row">
                    <td className="clip">
                      <b>{labelOf(group, row.value)}</b>{' '}
                      <span className="muted">{formatNumber(row.count)}</span>
                    </td>
                  </tr>
                )
              )
            }
            const { skill } = row
            return (
              <tr
                key={index}
                {...place}
                // oxlint-disable-next-line architecture/client-ids -- The keyboard's cursor.
                className={index === cursor ? 'cursor' : undefined}
                aria-selected={checked.has(skill.id)}
                aria-current={skill.id === openSkill}
                onClick={(event) => click(event, index, skill)}
                onContextMenu={(event) => offerMenu(event, index)}
              >
                <SkillCells
                  skill={skill}
                  why={row.why}
                  rank={ranked.indexOf(skill) + 1}
                  checked={checked.has(skill.id)}
                  unsaved={unsaved.has(skill.path)}
                  foundIsUsual={foundIsUsual}
                  toolName={toolName}
                />
              </tr>
            )
          })}
        </tbody>
      </table>
    </div>
  )
}
