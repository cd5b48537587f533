import { BEST_FITS, GOOD_FIT, type ProjectFit, type Suggestion } from '#shared/model/fit.ts'
import { runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { SkillLink } from '../components/SkillLink.tsx'
import { say, t } from '../text/language.ts'

export const bestOf = (project: ProjectFit | undefined): Suggestion[] =>
  project?.suggestions.filter(({ fit }) => fit >= GOOD_FIT).slice(0, BEST_FITS) ?? []

/** The skills that the project's preset would hold, each with its reason. */
export function FittingSkills({ project }: { project: ProjectFit | undefined }) {
  const best = bestOf(project)
  if (!project || best.length === 0) return null
  return (
    <ul className="box divided">
      <li className="row">
        <b className="grow">{t('fit.title')}</b>
        <Button
          title={t('fit.makePresetHint')}
          onClick={() => runChange('fit.preset', { project: project.path })}
        >
          {t('fit.makePreset')}
        </Button>
      </li>
      {best.map(({ id, said }) => (
        <li key={id} className="row">
          <SkillLink id={id} />
          <span className="muted clip grow">{say(said)}</span>
        </li>
      ))}
    </ul>
  )
}
