import { previewChange, runChange } from '../changes/change.tsx'
import { PreviewButton } from '../changes/PreviewButton.tsx'
import { Button } from '../components/Button.tsx'
import { Loaded, Path, Section, Setting } from '../components/layout.tsx'
import { useHasSkill } from '../data/library.ts'
import { useQuery } from '../data/query.ts'
import { t } from '../text/language.ts'

const install = () => previewChange('commandLine.install', {}, { submitLabel: t('commandLine.submit') })

/** Offers the bundled `skill-librarian` skill, until the library has it. */
function LibrarianSetting() {
  if (useHasSkill('skill-librarian')) return null
  return (
    <Setting title={t('commandLine.librarian')} hint={t('commandLine.librarianHint')}>
      <PreviewButton label={t('common.add')} command="commandLine.addSkill" input={{}} />
    </Setting>
  )
}

export function CommandLineSettings() {
  return (
    <Section title={t('commandLine.title')}>
      <Loaded answer={useQuery('commandLine.status', {})}>
        {({ state, path, onPath }) => (
          <div className="box divided">
            <Setting
              title={t('commandLine.label')}
              hint={t(state === 'installed' && !onPath ? 'commandLine.notOnPath' : `commandLine.${state}`)}
            >
              {path && <Path path={path} />}
              {state === 'absent' && <Button onClick={install}>{t('commandLine.install')}…</Button>}
              {state === 'outdated' && <Button onClick={install}>{t('commandLine.repair')}…</Button>}
              {(state === 'installed' || state === 'outdated') && (
                <Button onClick={() => runChange('commandLine.remove', {})}>{t('commandLine.remove')}</Button>
              )}
            </Setting>
            <LibrarianSetting />
          </div>
        )}
      </Loaded>
    </Section>
  )
}
