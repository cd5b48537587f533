import './risks.css'
import type { ReactNode } from 'react'
import type { Risk } from '#shared/model/sources.ts'
import { Badge } from '../components/layout.tsx'
import { Paged } from '../components/Paged.tsx'
import { say, t } from '../text/language.ts'

export const isSerious = ({ severity }: Risk) => severity === 'serious'

interface Props<Item> {
  risks: Item[]
  action?: (risk: Item) => ReactNode
}

/** Serious ones come first. */
export function RiskList<Item extends Risk & { dismissed?: boolean }>({ risks, action }: Props<Item>) {
  const isUrgent = (risk: Item) => isSerious(risk) && !risk.dismissed
  return (
    <div className="box divided risks">
      <Paged items={risks.toSorted((a, b) => Number(isUrgent(b)) - Number(isUrgent(a)))} size={20}>
        {(risk, index) => (
          <div key={index} className={isUrgent(risk) ? 'risk serious' : 'risk'}>
            <div className="row">
              {risk.dismissed ? (
                <Badge>{t('risk.dismissed')}</Badge>
              ) : (
                <Badge tone={isSerious(risk) ? 'danger' : 'warning'}>{t(`risk.${risk.severity}`)}</Badge>
              )}
              <span className="grow">{say(risk.said)}</span>
              {action?.(risk)}
            </div>
            <span className="path">
              {risk.path}:{risk.line}
            </span>
            <code>{risk.excerpt}</code>
          </div>
        )}
      </Paged>
    </div>
  )
}
