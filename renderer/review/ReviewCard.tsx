import type { ReactNode } from 'react'
import type { ReviewItem } from '#shared/model/app.ts'
import { Button } from '../components/Button.tsx'
import { useHasSkill } from '../data/library.ts'
import { showSkill } from '../data/navigation.ts'
import { t } from '../text/language.ts'

interface Props {
  item: Pick<ReviewItem, 'kind' | 'skill'>
  /** Replaces the usual title for this kind of item. */
  title?: string
  hint?: string
  /** The name is a preset's, so it leads to no skill. */
  isPreset?: boolean
  decision: ReactNode
  children: ReactNode
}

export function ReviewCard({ item: { kind, skill }, title, hint, isPreset, decision, children }: Props) {
  // A skill that arrives by sync is not in the library yet.
  const isHere = useHasSkill(skill) && !isPreset
  return (
    <article className="box padded stack" aria-label={skill}>
      <div className="row top">
        <div className="grow">
          <h2 className="row wrap">
            {isHere ? (
              <Button look="link" onClick={() => showSkill(skill, 'overview')}>
                {skill}
              </Button>
            ) : (
              <span className="muted">{skill}</span>
            )}
            {title ?? t(`review.${kind}`)}
          </h2>
          <p className="hint">{hint ?? t(`reviewHint.${kind}`)}</p>
        </div>
        {decision}
      </div>
      {children}
    </article>
  )
}
