import { X } from 'lucide-react'
import { createContext, use } from 'react'
import { request } from '../data/bridge.ts'
import { isAskedSince, useJobs } from '../data/call.ts'
import { t } from '../text/language.ts'
import { Button } from './Button.tsx'

/** When the modal around a component opened. Whatever the person has asked for since, they asked for in it. */
export const ModalOpenedAt = createContext<number | null>(null)

/** The latest long-running call, with a way to stop it. In a modal, only that modal's calls count. */
export function JobProgress() {
  const openedAt = use(ModalOpenedAt)
  const job = Object.entries(useJobs()).findLast(([id]) => openedAt === null || isAskedSince(id, openedAt))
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
