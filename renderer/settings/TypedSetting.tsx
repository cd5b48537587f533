import { useState, type ComponentProps } from 'react'
import type { Settings } from '#shared/model/app.ts'
import { Setting } from '../components/layout.tsx'
import { attempt } from '../components/toasts.ts'
import { updateSettings } from '../data/library.ts'

interface TypedProps extends ComponentProps<'input'> {
  title: string
  hint: string
  saved: string
  toChanges: (typed: string) => Partial<Settings>
}

/** Saved on Enter, or on leaving the field. */
export function TypedSetting({ title, hint, saved, toChanges, ...input }: TypedProps) {
  const [typed, setTyped] = useState<string>()
  const save = async () => {
    if (typed === undefined) return
    await attempt(() => updateSettings(toChanges(typed.trim())))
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
        onKeyDown={(event) => event.key === 'Enter' && void save()}
        onBlur={() => void save()}
        {...input}
      />
    </Setting>
  )
}
