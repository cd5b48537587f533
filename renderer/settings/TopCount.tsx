import { useState } from 'react'
import { attempt } from '../components/toasts.ts'
import { updateSettings, useOverview } from '../data/library.ts'
import { t } from '../text/language.ts'
import { MAX_TOP_COUNT } from '#shared/model/app.ts'

export function TopCount() {
  const saved = useOverview().settings.topCount
  const [typed, setTyped] = useState<string>()

  const save = async () => {
    const count = Math.round(Number.parseFloat(typed ?? ''))
    if (!Number.isNaN(count)) await updateSettings({ topCount: Math.min(Math.max(count, 0), MAX_TOP_COUNT) })
    setTyped((latest) => (latest === typed ? undefined : latest))
  }

  return (
    <input
      type="number"
      className="top-count"
      aria-label={t('settings.topCount')}
      min={0}
      max={MAX_TOP_COUNT}
      value={typed ?? saved}
      onChange={(event) => setTyped(event.target.value)}
      onKeyDown={(event) => event.key === 'Enter' && void attempt(save)}
      onPointerUp={() => void attempt(save)}
      onBlur={() => void attempt(save)}
    />
  )
}
