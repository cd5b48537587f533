import './welcome.css'
import { Button } from '../components/Button.tsx'
import { JobProgress } from '../components/JobProgress.tsx'
import { Section } from '../components/layout.tsx'
import { Logo } from '../components/Logo.tsx'
import { updateSettings, useOverview, useSkills, useTools } from '../data/library.ts'
import { useScan } from '../data/scan.ts'
import { useAdopt } from '../library/skill-actions.ts'
import { t } from '../text/language.ts'

const finish = () => updateSettings({ onboarded: true })

/** First launch. It stands beside the library, so the ranking is the first thing seen. */
export function Welcome() {
  const { scanned, observed } = useOverview()
  const scanning = useScan(({ running }) => running) && !scanned
  const skills = useSkills()
  const tools = useTools().filter(({ installed }) => installed)
  const adopt = useAdopt()
  const adoptable = skills.filter(({ kind, project }) => kind === 'found' && project === null).length

  return (
    <aside className="welcome" aria-label={t('welcome.label')}>
      <div className="scroll stack loose">
        <Logo />
        <div className="stack tight">
          <h1>{t('welcome.title')}</h1>
          <p className="muted">{t('welcome.hint')}</p>
        </div>
        <Section title={t('welcome.tools')}>
          {tools.length === 0 ? (
            <p className="muted">{t('welcome.noTools')}</p>
          ) : (
            <ul className="box divided">
              {tools.map(({ id, name }) => (
                <li key={id} className="row">
                  <span className="grow">
                    <b>{name}</b>
                    <span className="hint">
                      {observed.some(({ tool }) => tool === id)
                        ? t('welcome.observed')
                        : t('welcome.unobserved')}
                    </span>
                  </span>
                  {t('common.skills', { count: skills.filter((skill) => skill.tools.includes(id)).length })}
                </li>
              ))}
            </ul>
          )}
        </Section>
      </div>
      <footer className="stack tight">
        <JobProgress />
        {adoptable > 0 && (
          <>
            <p className="muted">{t('welcome.offer')}</p>
            <Button look="primary" disabled={scanning} onClick={async () => (await adopt({})) && finish()}>
              {t('adopt.count', { count: adoptable })}
            </Button>
          </>
        )}
        <Button look={adoptable > 0 || scanning ? 'quiet' : 'primary'} onClick={finish}>
          {adoptable > 0 ? t('welcome.later') : t('welcome.start')}
        </Button>
      </footer>
    </aside>
  )
}
