import { useEffect, useRef, useState, type KeyboardEvent } from 'react'
import { otherEnd, type EvidencedEdge, edgesAround } from '#shared/model/graph.ts'
import { Button } from '../components/Button.tsx'
import { t } from '../text/language.ts'
import { focusOn } from './view.ts'

const ROW = 46
const GUTTER = 48
const PAGE = 9

/** Every column is centred on the skill, so the lines need no measuring. */
function Lines({ edges, rows, side }: { edges: EvidencedEdge[]; rows: number; side: 'in' | 'out' }) {
  const middle = (rows * ROW) / 2
  return (
    <svg width={GUTTER} height={rows * ROW} aria-hidden>
      {edges.map(({ kind }, index) => {
        const row = middle + (index - (edges.length - 1) / 2) * ROW
        const [start, end] = side === 'in' ? [row, middle] : [middle, row]
        return (
          <g key={index} data-edge={kind}>
            <path d={`M0 ${start} C${GUTTER / 2} ${start} ${GUTTER / 3} ${end} ${GUTTER - 6} ${end}`} />
            <polygon points={`${GUTTER - 6},${end - 3.5} ${GUTTER},${end} ${GUTTER - 6},${end + 3.5}`} />
          </g>
        )
      })}
    </svg>
  )
}

function Nodes({ id, edges }: { id: string; edges: EvidencedEdge[] }) {
  return edges.map((edge) => {
    const other = otherEnd(edge, id)
    return (
      <button
        key={`${edge.kind} ${other}`}
        type="button"
        className="graph-node"
        data-edge={edge.kind}
        title={other}
        onClick={() => focusOn(other)}
      >
        <span className="clip">{other}</span>
        <span className="hint clip">{t(`graph.kind.${edge.kind}`)}</span>
      </button>
    )
  })
}

/** Up and down move within a column, left and right between the columns. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const columns = [...event.currentTarget.querySelectorAll('.graph-column')]
    .map((column) => [...column.querySelectorAll('button')])
    .filter(({ length }) => length > 0)
  const across = columns.findIndex((nodes) => nodes.some((node) => node === event.target))
  const own = columns[across] ?? []
  const down = own.findIndex((node) => node === event.target)
  const middleOf = (nodes: HTMLElement[] = []) => nodes[Math.floor((nodes.length - 1) / 2)]
  const next = {
    ArrowUp: own[down - 1],
    ArrowDown: own[down + 1],
    ArrowLeft: middleOf(columns[across - 1]),
    ArrowRight: middleOf(columns[across + 1]),
  }[event.key]
  if (!next || across < 0) return
  event.preventDefault()
  next.focus()
}

/** One skill between those that depend on it and those that it depends on. */
export function Diagram({ id, edges, onOpen }: { id: string; edges: EvidencedEdge[]; onOpen: () => void }) {
  const [limit, setLimit] = useState(PAGE)
  const centre = useRef<HTMLButtonElement>(null)
  // The button that was pressed to get here no longer exists, so focus moves to the centre.
  useEffect(() => centre.current?.focus({ preventScroll: true }), [])

  const { incoming, outgoing, nearby } = edgesAround(id, edges)
  const [left, right, below] = [incoming.slice(0, limit), outgoing.slice(0, limit), nearby.slice(0, limit)]
  const rows = Math.max(1, left.length, right.length)
  const hidden = edges.length - left.length - right.length - below.length

  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- It only hears its buttons' arrow keys.
    <figure className="graph-diagram" aria-label={t('graph.diagram', { skill: id })} onKeyDown={moveFocus}>
      <h3 className="hint">{t('graph.dependents', { count: incoming.length })}</h3>
      <h3 className="hint graph-right">{t('graph.dependencies', { count: outgoing.length })}</h3>
      <div className="graph-column">
        <Nodes id={id} edges={left} />
      </div>
      <Lines edges={left} rows={rows} side="in" />
      <div className="graph-column">
        <button
          ref={centre}
          type="button"
          className="graph-node centre"
          title={t('graph.open')}
          onClick={onOpen}
        >
          <b>{id}</b>
        </button>
      </div>
      <Lines edges={right} rows={rows} side="out" />
      <div className="graph-column">
        <Nodes id={id} edges={right} />
      </div>
      {below.length > 0 && (
        <>
          <h3 className="hint graph-wide">{t('graph.nearby', { count: nearby.length })}</h3>
          <div className="graph-wide graph-nearby">
            <Nodes id={id} edges={below} />
          </div>
        </>
      )}
      {hidden > 0 && (
        <Button look="quiet" className="graph-wide" onClick={() => setLimit(limit * 3)}>
          {t('common.showMore', { count: hidden })}
        </Button>
      )}
    </figure>
  )
}
