import { useEffect } from 'react'
import { attempt, showToast } from '../../components/toasts.ts'
import { call } from '../../data/call.ts'
import { showSkill } from '../../data/navigation.ts'
import { say, t } from '../../text/language.ts'

const CHECK_MS = 10 * 60_000

async function runDue(): Promise<void> {
  for (const { skill, last } of await call('patrols.run', {})) {
    if (!last || last.verdict === 'pass') continue
    showToast({
      failed: true,
      text: t('patrol.finished', { id: skill, verdict: t(`tests.verdict.${last.verdict}`) }),
      details: [say(last.said)],
      action: { label: t('tests.show'), run: () => showSkill(skill, 'improve') },
    })
  }
}

/** Runs due patrols at the start, and then for as long as the window is open. */
export function usePatrols(): void {
  useEffect(() => {
    let busy = false
    const check = () => {
      if (busy) return
      busy = true
      void attempt(runDue).then(() => (busy = false))
    }
    check()
    const timer = setInterval(check, CHECK_MS)
    return () => clearInterval(timer)
  }, [])
}
