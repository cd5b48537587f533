import { ArrowLeft, ArrowRight } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Message } from '#shared/messages.ts'
import type { Change, ToolEffect } from '#shared/model/plan.ts'
import { Badge, Path, Section } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { Paged } from '../components/Paged.tsx'
import { VirtualList } from '../components/VirtualList.tsx'
import { formatNumber, targetName } from '../text/format.ts'
import { say, t } from '../text/language.ts'

const SHORT_PLAN = 8

export function ChangeList({ changes }: { changes: Change[] }) {
  const groups = [...Map.groupBy(changes, ({ action }) => action)]
  return (
    <div className="box change-list">
      {groups.map(([action, group]) => (
        <details key={action} open={changes.length <= SHORT_PLAN || groups.length === 1}>
          <summary>
            {t(`change.${action}`)} <Badge>{formatNumber(group.length)}</Badge>
          </summary>
          <VirtualList label={t(`change.${action}`)} items={group} rows={5}>
            {({ path, from }) => (
              <>
                <Path path={path} />
                {from && (action === 'link' ? <ArrowRight /> : <ArrowLeft />)}
                {from && <Path path={from} />}
              </>
            )}
          </VirtualList>
        </details>
      ))}
    </div>
  )
}

export function Effects({ effects }: { effects: ToolEffect[] }) {
  if (effects.length === 0) return null
  return (
    <Section title={t('plan.effects')}>
      <ul className="effects">
        {effects.map(({ tool, toolName, project, before, after }) => (
          <li key={`${tool} ${project}`} className="box">
            <span className="clip">{targetName(toolName, project)}</span>
            <span className="row">
              <span className="muted">{formatNumber(before)}</span>
              <ArrowRight />
              <b>{formatNumber(after)}</b>
            </span>
          </li>
        ))}
      </ul>
    </Section>
  )
}

interface NoticesProps {
  notices: Message[]
  tone?: 'warning' | 'danger'
  action?: ReactNode
}

/** Each kind of message is paged apart, so that hundreds of one kind cannot hide another. */
export function Notices({ notices, tone, action }: NoticesProps) {
  if (notices.length === 0) return null
  return (
    <Notice tone={tone} action={action}>
      {[...Map.groupBy(notices, ({ code }) => code)].map(([code, alike]) => (
        <Paged key={code} items={alike} size={tone ? 8 : 4}>
          {(notice, index) => <p key={index}>{say(notice)}</p>}
        </Paged>
      ))}
    </Notice>
  )
}
