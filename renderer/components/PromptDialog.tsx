import { useState } from 'react'
import { Dialog } from './Dialog.tsx'
import { openDialog } from './dialogs.ts'
import { TextField } from './fields.tsx'

interface Question {
  title: string
  label: string
  submitLabel: string
  initial?: string
  hint?: string
  suggestions?: string[]
  onSubmit: (text: string) => unknown
}

function PromptDialog({ label, initial = '', hint, suggestions, onSubmit, ...dialog }: Question) {
  const [text, setText] = useState(initial)
  return (
    <Dialog {...dialog} canSubmit={text.trim() !== ''} onSubmit={() => onSubmit(text.trim())}>
      <TextField label={label} hint={hint} suggestions={suggestions} value={text} onChange={setText} />
    </Dialog>
  )
}

export const askForText = (question: Question) => openDialog(() => <PromptDialog {...question} />)
