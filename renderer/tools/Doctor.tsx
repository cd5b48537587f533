import { Wrench } from 'lucide-react'
import { useState } from 'react'
import type { Check } from '#shared/model/targets.ts'
import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Loaded, Path, Section } from '../components/layout.tsx'
import { Paged } from '../components/Paged.tsx'
import { Severity } from '../components/Severity.tsx'
import { showScreen } from '../data/navigation.ts'
import { useQuery } from '../data/query.ts'
import { useScan } from '../data/scan.ts'
import { DownloadButton } from '../embeddings/DownloadButton.tsx'
import { say, t } from '../text/language.ts'
import { openTidy } from '../tidy/TidyDialog.tsx'
import { AllowReadButton } from './AllowReadButton.tsx'

/** The way on from a problem that Fix leaves to a person. */
function Remedy({ code }: Pick<Check['said'], 'code'>) {
  if (code.startsWith('embeddings.')) return <DownloadButton code={code} />
  if (code === 'notice.offerRead') return <AllowReadButton />
  if (code === 'doctor.crowded' || code === 'doctor.dropped' || code === 'doctor.namesOnly')
    return <Button onClick={() => openTidy()}>{t('tidy.open')}</Button>
  if (code !== 'error.reviewFirst' && code !== 'error.skillMissing') return null
  return <Button onClick={() => showScreen('review')}>{t('review.open')}</Button>
}

function Checks({ checks }: { checks: Check[] }) {
  const skipped = useScan((scan) => scan.skipped)
  const [showPassed, setShowPassed] = useState(false)
  const problems = checks.filter(({ severity }) => severity !== 'ok')
  const passed = checks.filter(({ severity }) => severity === 'ok')
  const withoutModel = passed.find(({ said }) => said.code === 'embeddings.absent')?.said
  const fix = t('doctor.fix')
  return (
    <Section
      title={t('doctor.title')}
      actions={
        <>
          {passed.length > 0 && (
            <Button look="quiet" aria-expanded={showPassed} onClick={() => setShowPassed(!showPassed)}>
              {t('doctor.passed', { count: passed.length })}
            </Button>
          )}
          {problems.some(({ fixable }) => fixable) && (
            <Button icon={Wrench} onClick={() => previewChange('doctor.fix', {}, { submitLabel: fix })}>
              {fix}…
            </Button>
          )}
        </>
      }
    >
      <ul className="box divided">
        <Paged items={showPassed ? [...problems, ...passed] : problems} size={showPassed ? 50 : 5}>
          {({ severity, said }, index) => (
            <li key={index} className="row">
              <Severity of={severity} />
              <span className="grow">{say(said)}</span>
              <Remedy code={said.code} />
            </li>
          )}
        </Paged>
        <Paged items={skipped} size={5}>
          {({ path, cause }) => (
            <li key={path} className="row">
              <Severity of="unknown" />
              <span className="grow">
                {t('doctor.skipped', { cause })}
                <Path path={path} />
              </span>
            </li>
          )}
        </Paged>
        {problems.length + skipped.length === 0 && !showPassed && (
          <li className="row">
            <Severity of="ok" />
            {t('doctor.fine')}
          </li>
        )}
      </ul>
      {withoutModel && !showPassed && (
        <div className="row">
          <span className="hint grow">{say(withoutModel)}</span>
          <Remedy code={withoutModel.code} />
        </div>
      )}
    </Section>
  )
}

export function Doctor() {
  return <Loaded answer={useQuery('doctor.check', {})}>{(checks) => <Checks checks={checks} />}</Loaded>
}
