import { Button } from '../components/Button.tsx'
import { Notice } from '../components/Notice.tsx'
import { request } from '../data/bridge.ts'
import { explain, isCancelled, useJobs } from '../data/call.ts'
import { t } from '../text/language.ts'

export function Working({ job, title }: { job: string; title: string }) {
  const progress = useJobs((jobs) => jobs[job])
  return (
    <div className="notice">
      <label className="grow stack tight">
        <span className="row">
          <b className="grow">{title}</b>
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

/** Says that a job failed or was stopped. */
export function Failure({ error, onDismiss }: { error: unknown; onDismiss: () => void }) {
  if (error === undefined) return null
  return (
    <Notice
      tone={isCancelled(error) ? 'info' : 'danger'}
      action={<Button onClick={onDismiss}>{t('common.dismiss')}</Button>}
    >
      {isCancelled(error) ? t('tests.stopped') : explain(error)}
    </Notice>
  )
}
