import { Check, CircleHelp, TriangleAlert, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Verdict } from '#shared/model/testing.ts'
import { Button } from '../../components/Button.tsx'
import { Badge } from '../../components/layout.tsx'
import { Scrollable } from '../../components/Scrollable.tsx'
import { t } from '../../text/language.ts'

/** An error says nothing about the skill, so it shares neither colour nor shape with a fail. */
const LOOKS = {
  pass: { tone: 'good', Icon: Check },
  fail: { tone: 'danger', Icon: X },
  error: { tone: 'warning', Icon: TriangleAlert },
  inconclusive: { tone: undefined, Icon: CircleHelp },
} as const

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  const { tone, Icon } = LOOKS[verdict]
  return (
    <Badge tone={tone}>
      <Icon />
      {t(`tests.verdict.${verdict}`)}
    </Badge>
  )
}

interface FoldProps {
  label: string
  summary: ReactNode
  startsOpen?: boolean
  children: ReactNode
}

/** A row of a list that opens to show more. */
export function Fold({ label, summary, startsOpen = false, children }: FoldProps) {
  const [open, setOpen] = useState(startsOpen)
  return (
    <li className="stack tight" aria-label={label}>
      <div className="row">
        {summary}
        <Button look="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
          {t('tests.details')}
        </Button>
      </div>
      {open && children}
    </li>
  )
}

/** What a model or a stranger wrote, as plain text. */
export function Verbatim({ label, text }: { label: string; text: string }) {
  return (
    <Scrollable className="verbatim" label={label}>
      {text}
    </Scrollable>
  )
}
