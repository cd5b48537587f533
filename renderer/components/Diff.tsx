import './diff.css'
import { structuredPatch } from 'diff'
import { useMemo } from 'react'
import type { FileDiff } from '#shared/model/plan.ts'
import { shortenPath, t } from '../text/language.ts'
import { Badge } from './layout.tsx'
import { Paged } from './Paged.tsx'

const LINES_PER_PAGE = 400
const FILES_PER_PAGE = 20
const TIME_LIMIT_MS = 500
const KINDS: Record<string, string> = { '+': 'added', '-': 'removed' }

interface Line {
  sign: string
  text: string
  number?: number
}

/** `null` if the two texts are too far apart to compare in a moment. */
function diffLines(before: string, after: string): Line[] | null {
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, timeout: TIME_LIMIT_MS })
  if (!patch) return null
  return patch.hunks.flatMap((hunk, index) => {
    let number = hunk.newStart
    const lines = hunk.lines
      .filter((line) => !line.startsWith('\\'))
      .map((line): Line => ({
        sign: line.charAt(0),
        text: line.slice(1),
        number: line.startsWith('-') ? undefined : number++,
      }))
    return index === 0 ? lines : [{ sign: '', text: '⋯' }, ...lines]
  })
}

export function DiffLines({ lines }: { lines: Line[] }) {
  return (
    <Paged items={lines} size={LINES_PER_PAGE}>
      {({ sign, text, number }, index) => (
        <div key={index} className={`diff-line ${KINDS[sign] ?? ''}`}>
          <span>{number}</span>
          <span>{sign}</span>
          <code>{text}</code>
        </div>
      )}
    </Paged>
  )
}

function FileChanges({ diff: { path, status, before, after } }: { diff: FileDiff }) {
  const isText = (before !== null || status === 'added') && (after !== null || status === 'removed')
  const lines = useMemo(() => (isText ? diffLines(before ?? '', after ?? '') : null), [isText, before, after])
  return (
    <figure className="diff">
      <figcaption className="row">
        <span className="path clip grow">{shortenPath(path)}</span>
        <Badge>{t(`diff.${status}`)}</Badge>
      </figcaption>
      {!lines && <p className="muted padded">{t('diff.notShown')}</p>}
      <DiffLines lines={lines ?? []} />
    </figure>
  )
}

export function Diffs({ diffs }: { diffs: FileDiff[] }) {
  return (
    <Paged items={diffs} size={FILES_PER_PAGE}>
      {(diff, index) => <FileChanges key={index} diff={diff} />}
    </Paged>
  )
}
