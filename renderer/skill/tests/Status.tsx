import { X } from 'lucide-react'
import type { TestReport } from '#shared/model/testing.ts'
import { Button } from '../../components/Button.tsx'
import { revealFolder } from '../../components/menu.ts'
import { Notice } from '../../components/Notice.tsx'
import { request } from '../../data/bridge.ts'
import { explain, isCancelled, useJobs } from '../../data/call.ts'
import { say, t } from '../../text/language.ts'
import { setActivity, useActivity, type Layer } from './activity.ts'
import { reviewDrafts } from './DraftDialogs.tsx'
import { VerdictBadge } from './parts.tsx'
import { costText, totalCost } from './wording.ts'

function Progress({ job, work }: { job: string; work: Layer | 'all' | 'draft' }) {
  const progress = useJobs((jobs) => jobs[job])
  return (
    <div className="notice">
      <label className="grow stack tight">
        <span className="row">
          <b className="grow">{t(`tests.running.${work}`)}</b>
          {progress && (
            <span className="hint">
              {t('tests.progress', { done: progress.done, total: progress.total })}
            </span>
          )}
        </span>
        <progress value={progress?.done ?? 0} max={progress?.total ?? 1} />
      </label>
      <Button onClick={() => request('cancel', job)}>{t('common.stop')}</Button>
    </div>
  )
}

function Report({ report, onDismiss }: { report: TestReport; onDismiss: () => void }) {
  const { verdict, lint, runs, skipped, file } = report
  const lintVerdict = lint.some(({ severity }) => severity === 'error') ? 'fail' : 'pass'
  return (
    <section className="box divided" aria-label={t('tests.report')}>
      <div className="row">
        <VerdictBadge verdict={verdict} />
        <b>{t('tests.report')}</b>
        <span className="hint grow">{costText(totalCost(runs.map(({ cost }) => cost)))}</span>
        <Button look="link" onClick={() => revealFolder(file)}>
          {t('common.reveal')}
        </Button>
        <Button look="quiet" icon={X} label={t('common.dismiss')} onClick={onDismiss} />
      </div>
      {[{ layer: 'lint', verdict: lintVerdict } as const, ...runs].map((run) => (
        <div key={run.layer} className="row">
          <span className="layer-name">{t(`tests.layer.${run.layer}`)}</span>
          <VerdictBadge verdict={run.verdict} />
        </div>
      ))}
      {skipped.map(({ layer, said, isError }) => (
        <div key={layer} className="row">
          <span className="layer-name">{t(`tests.layer.${layer}`)}</span>
          {isError && <VerdictBadge verdict="error" />}
          <span className="hint grow">{say(said)}</span>
        </div>
      ))}
    </section>
  )
}

/** What is running, or what the last run left to be seen. */
export function Status({ id }: { id: string }) {
  const { running, error, report, drafted } = useActivity(id)
  return (
    <div className="stack tight test-status" aria-live="polite">
      {running && <Progress {...running} />}
      {error !== undefined && (
        <Notice
          tone={isCancelled(error) ? 'info' : 'danger'}
          action={
            <Button onClick={() => setActivity(id, { error: undefined })}>{t('common.dismiss')}</Button>
          }
        >
          {isCancelled(error) ? t('tests.stopped') : explain(error)}
        </Notice>
      )}
      {drafted && (
        <Notice
          action={
            <>
              <Button onClick={() => setActivity(id, { drafted: undefined })}>{t('common.discard')}</Button>
              <Button onClick={() => reviewDrafts(id)}>{t('tests.reviewDrafts')}</Button>
            </>
          }
        >
          {t('tests.draftsWait')}
        </Notice>
      )}
      {report && <Report report={report} onDismiss={() => setActivity(id, { report: undefined })} />}
    </div>
  )
}
