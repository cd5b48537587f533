import { Lock, LockOpen, Sprout } from 'lucide-react'
import type { ReactNode } from 'react'
import { isManaged, type SkillDetail } from '#shared/model/skill.ts'
import { MAX_PRINCIPLES } from '#shared/principles.ts'
import { t } from '../text/language.ts'

interface Props {
  skill: SkillDetail
  children?: ReactNode
}

/** The two zones look the same wherever they appear: one solid and locked, one dashed and open. */
export function LockedZone({
  skill,
  principles = skill.principles.length,
  children,
}: Props & { principles?: number }) {
  const unprotected = skill.protection === 'mutable'
  const title = unprotected ? t('zone.unprotected') : t('zone.locked')
  return (
    <div className="zone locked">
      {unprotected ? <LockOpen /> : <Lock />}
      <div className="grow">
        <b>{isManaged(skill.kind) ? title : t('zone.core')}</b>
        <span className={principles > MAX_PRINCIPLES ? 'hint over' : 'hint'}>
          {t('zone.principles', { count: principles, limit: MAX_PRINCIPLES })}
        </span>
      </div>
      {children}
    </div>
  )
}

export function OpenZone({ hint, children }: { hint: string; children?: ReactNode }) {
  return (
    <div className="zone open">
      <Sprout />
      <div className="grow">
        <b>{t('zone.open')}</b>
        <span className="hint">{hint}</span>
      </div>
      {children}
    </div>
  )
}
