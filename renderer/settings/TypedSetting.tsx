import { useState, type ComponentProps } from 'react'
import type { Settings } from '#shared/model/app.ts'
import { Setting } from '../components/layout.tsx'
import { attempt, showToast } from '../components/toasts.ts'
import { CallError } from '../data/call.ts'
import { updateSettings } from '../data/library.ts'
import { t } from '../text/language.ts'

interface TypedProps extends ComponentProps<'input'> {
  title: string
  hint: string
  /** Says which values are allowed, when one is refused. */
  rule?: string
  saved: string
  toChanges: (typed: string) => Partial<Settings>
}

/** Saved on Enter, on leaving the field, and after a click on a number's arrows. */
export function TypedSetting({ title, hint, rule = hint, saved, toChanges, ...input }: TypedProps) {
  const [typed, setTyped] = useState<string>()
  const save = async () => {
    if (typed === undefined) return
    await attempt(() =>
      updateSettings(toChanges(typed.trim())).catch((error: unknown) => {
        if (!(error instanceof CallError) || error.failure.said.code !== 'error.badInput') throw error
        showToast({ failed: true, text: t('settings.refused', { title, rule }) })
      }),
    )
    setTyped((latest) => (latest === typed ? undefined : latest))
  }
  return (
    <Setting title={title} hint={hint}>
      <input
        className="model-input"
        aria-label={title}
        spellCheck={false}
        value={typed ?? saved}
        onChange={(event) => setTyped(event.target.value)}
        onKeyDown={(event) => event.key === 'Enter' && !event.nativeEvent.isComposing && void save()}
        onPointerUp={() => input.type === 'number' && void save()}
        onBlur={() => void save()}
        {...input}
      />
    </Setting>
  )
}
