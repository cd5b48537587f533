import './merge.css'
import { diffArrays } from 'diff'
import { Check } from 'lucide-react'
import { useMemo } from 'react'
import type { FileConflict } from '#shared/model/sources.ts'
import { Button } from '../components/Button.tsx'
import { Paged } from '../components/Paged.tsx'
import { t } from '../text/language.ts'
import type { Side } from '#shared/conflict-markers.ts'

const SIDES: Side[] = ['mine', 'theirs']
const CONTEXT_LINES = 2
const TIME_LIMIT_MS = 500

type Stretch = Record<Side, string[]> & { same: boolean }

const linesOf = (text: string | null) => (text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : [])

/** Keeps only the lines next to a difference. */
function contextOf(lines: string[], afterOne: boolean, beforeOne: boolean): string[] {
  const head = afterOne ? lines.slice(0, CONTEXT_LINES) : []
  const tail = beforeOne ? lines.slice(-CONTEXT_LINES) : []
  if (head.length + tail.length >= lines.length) return lines
  return afterOne && beforeOne ? [...head, '⋯', ...tail] : [...head, ...tail]
}

/** The two texts in stretches that line up. Long stretches that both share are cut short. */
function align(mine: string[], theirs: string[]): Stretch[] {
  const parts = diffArrays(mine, theirs, { timeout: TIME_LIMIT_MS })
  if (!parts) return [{ mine, theirs, same: false }]
  const stretches: Stretch[] = []
  for (const [index, { added, removed, value }] of parts.entries()) {
    const last = stretches.at(-1)
    if (!added && !removed) {
      const context = contextOf(value, index > 0, index < parts.length - 1)
      stretches.push({ mine: context, theirs: context, same: true })
    } else if (added && last && !last.same) last.theirs = value
    else stretches.push({ mine: removed ? value : [], theirs: added ? value : [], same: false })
  }
  return stretches
}

/** The differences between two texts, in two columns. It goes inside a `.sides` box. */
export function AlignedTexts({ mine, theirs }: Record<Side, string | null>) {
  const stretches = useMemo(() => align(linesOf(mine), linesOf(theirs)), [mine, theirs])
  return (
    <Paged items={stretches} size={200}>
      {(stretch, index) => (
        <div key={index} className="pair">
          {SIDES.map((side) => (
            <pre key={side} className={stretch.same ? 'muted' : stretch[side].length > 0 ? side : undefined}>
              {stretch[side].map((line) => `${line}\n`)}
            </pre>
          ))}
        </div>
      )}
    </Paged>
  )
}

interface Props {
  conflict: FileConflict
  taken: Side | undefined
  onTake: (side: Side | undefined) => void
}

export function Sides({ conflict, taken, onTake }: Props) {
  const { mine, theirs, removedBy } = conflict
  return (
    <section className="sides box" aria-label={t('merge.sides')}>
      <header className="pair">
        {SIDES.map((side) => (
          <div key={side} className="row">
            <b>{t(`merge.${side}`)}</b>
            <span className="hint clip grow">
              {conflict[side] === null && (removedBy === side ? t('merge.removed') : t('files.notText'))}
            </span>
            <Button
              look={taken === side ? 'primary' : undefined}
              icon={taken === side ? Check : undefined}
              aria-pressed={taken === side}
              onClick={() => onTake(taken === side ? undefined : side)}
            >
              {t(`mergeTake.${side}`)}
            </Button>
          </div>
        ))}
      </header>
      <AlignedTexts mine={mine} theirs={theirs} />
    </section>
  )
}
