import { X } from 'lucide-react'
import { request } from '../data/bridge.ts'
import { useJobs } from '../data/call.ts'
import { t } from '../text/language.ts'
import { Button } from './Button.tsx'

/** The latest long-running call, with a way to stop it. */
export function JobProgress() {
  const job = Object.entries(useJobs()).at(-1)
  if (!job) return null
  const [id, { stage, done, total }] = job
  return (
    <div className="job">
      <label>
        <span className="clip">{t(`stage.${stage}`)}</span>
        <progress value={done} max={total} />
      </label>
      <Button look="quiet" icon={X} label={t('common.stop')} onClick={() => request('cancel', id)} />
    </div>
  )
}
