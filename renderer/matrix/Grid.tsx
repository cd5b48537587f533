import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual'
import { Ban, Check, Slash, TriangleAlert } from 'lucide-react'
import { useRef, useState, type KeyboardEvent } from 'react'
import { flushSync } from 'react-dom'
import type { Cell, MatrixColumn } from '#shared/model/matrix.ts'
import type { SkillSummary } from '#shared/model/skill.ts'
import { runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { showSkill } from '../data/navigation.ts'
import { folderName, formatAgo, targetName } from '../text/format.ts'
import { t } from '../text/language.ts'

const ROW_HEIGHT = 32
const HEADER_HEIGHT = 48
const PAGE_ROWS = 15

const ICONS = {
  on: Check,
  global: Check,
  'typed-only': Slash,
  off: Ban,
  unloadable: TriangleAlert,
  absent: null,
}

export function CellMark({ cell }: { cell: Cell }) {
  const Icon = ICONS[cell]
  return (
    <span className="cell-mark" data-cell={cell}>
      {Icon && <Icon />}
    </span>
  )
}

interface SwitchProps {
  id: string
  column: MatrixColumn
  cell: Cell
  tabIndex: number
}

function CellSwitch({ id, column: { tool, toolName, project }, cell, tabIndex }: SwitchProps) {
  const isOn = cell === 'on' || cell === 'global' || cell === 'unloadable'
  // In a large library the answer takes a moment, so the mark shows what was asked for until then.
  const [asked, setAsked] = useState<Cell | null>(null)
  const flip = () => {
    setAsked(isOn ? 'absent' : 'on')
    const where = { tools: [tool], project: project ?? undefined }
    return runChange('targets.switch', { ...where, ids: [id], to: isOn ? 'off' : 'on', adopt: true }).finally(
      () => setAsked(null),
    )
  }
  return (
    <Button
      look="quiet"
      aria-pressed={cell === 'typed-only' ? 'mixed' : isOn}
      aria-label={t('matrix.cell', { skill: id, where: targetName(toolName, project) })}
      title={t(`cell.${cell}`)}
      tabIndex={tabIndex}
      onClick={flip}
    >
      <CellMark cell={asked ?? cell} />
    </Button>
  )
}

/** A row and a column. Column 0 is the skill's name. */
type Position = [number, number]

function moved({ key, ctrlKey, metaKey }: KeyboardEvent, [row, column]: Position): Position | undefined {
  const toEnd = ctrlKey || metaKey
  const moves: Record<string, Position> = {
    ArrowUp: [row - 1, column],
    ArrowDown: [row + 1, column],
    ArrowLeft: [row, column - 1],
    ArrowRight: [row, column + 1],
    PageUp: [row - PAGE_ROWS, column],
    PageDown: [row + PAGE_ROWS, column],
    Home: toEnd ? [0, column] : [row, 0],
    End: toEnd ? [Infinity, column] : [row, Infinity],
  }
  return moves[key]
}

interface Props {
  skills: SkillSummary[]
  columns: MatrixColumn[]
  cellsOf: (id: string) => Cell[]
}

/** One stop for the Tab key. Only the rows in view are drawn, and the one that has that stop. */
export function Grid({ skills, columns, cellsOf }: Props) {
  const scroller = useRef<HTMLDivElement>(null)
  const [wanted, setWanted] = useState<Position>([0, 1])
  const within = ([row, column]: Position): Position => [
    Math.max(0, Math.min(row, skills.length - 1)),
    Math.max(0, Math.min(column, columns.length)),
  ]
  const current = within(wanted)
  // oxlint-disable-next-line react/incompatible-library -- It only clashes with React Compiler, which is not used.
  const virtualizer = useVirtualizer({
    count: skills.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: HEADER_HEIGHT,
    overscan: 6,
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), current[0]])].sort((a, b) => a - b),
  })

  const onKeyDown = (event: KeyboardEvent) => {
    const next = moved(event, current)
    if (!next) return
    event.preventDefault()
    flushSync(() => setWanted(within(next)))
    const stop = scroller.current?.querySelector<HTMLElement>('button[tabindex="0"]')
    stop?.focus({ preventScroll: true })
    stop?.scrollIntoView({ block: 'nearest', inline: 'nearest' })
  }
  const startsPlace = (index: number) => columns[index]?.project !== columns[index - 1]?.project

  return (
    <div ref={scroller} className="matrix-grid">
      <table
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-to-interactive-role -- A table is how ARIA builds a grid.
        role="grid"
        aria-label={t('matrix.title')}
        aria-rowcount={skills.length + 1}
        onKeyDown={onKeyDown}
      >
        <thead>
          <tr aria-rowindex={1} style={{ height: HEADER_HEIGHT }}>
            <th scope="col">{t('matrix.skill')}</th>
            {columns.map(({ tool, toolName, project }, index) => (
              <th
                key={`${tool} ${project}`}
                scope="col"
                data-starts={startsPlace(index)}
                title={project ?? undefined}
              >
                <span className="hint clip">{project ? folderName(project) : t('matrix.everywhere')}</span>
                <span className="clip">{toolName}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody style={{ height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ index: row }) => {
            const { id, lastUsed } = skills[row] as SkillSummary
            const cells = cellsOf(id)
            const tabIndex = (column: number) => (row === current[0] && column === current[1] ? 0 : -1)
            return (
              <tr key={id} aria-rowindex={row + 2} style={{ top: row * ROW_HEIGHT, height: ROW_HEIGHT }}>
                <th scope="row" onFocus={() => setWanted([row, 0])}>
                  <Button
                    look="link"
                    className="clip"
                    tabIndex={tabIndex(0)}
                    title={id}
                    onClick={() => showSkill(id)}
                  >
                    {id}
                  </Button>
                  {lastUsed !== null && <span className="hint">{formatAgo(lastUsed)}</span>}
                </th>
                {columns.map((column, index) => (
                  <td
                    key={`${column.tool} ${column.project}`}
                    data-starts={startsPlace(index)}
                    onFocus={() => setWanted([row, index + 1])}
                  >
                    <CellSwitch
                      id={id}
                      column={column}
                      cell={cells[index] ?? 'absent'}
                      tabIndex={tabIndex(index + 1)}
                    />
                  </td>
                ))}
              </tr>
            )
          })}
        </tbody>
      </table>
    </div>
  )
}
