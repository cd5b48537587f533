import { FileArchive, FolderOpen } from 'lucide-react'
import { useEffect, useState, type MouseEvent } from 'react'
import { flushSync } from 'react-dom'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog, useCloseDialog } from '../components/dialogs.ts'
import { TextField } from '../components/fields.tsx'
import { request } from '../data/bridge.ts'
import { t } from '../text/language.ts'

interface Question {
  title: string
  submitLabel: string
  initial?: { source: string; ref: string }
  onSubmit: (from: { source: string; ref?: string }) => unknown
}

function SourceDialog({ initial, onSubmit, ...dialog }: Question) {
  const onClose = useCloseDialog()
  const [source, setSource] = useState(initial?.source ?? '')
  const [ref, setRef] = useState(initial?.ref ?? '')

  // A dropped file opens a dialog of its own, so this one closes.
  useEffect(() => {
    const closeOnDrop = ({ dataTransfer }: DragEvent) => dataTransfer?.types.includes('Files') && onClose()
    window.addEventListener('drop', closeOnDrop, true)
    return () => window.removeEventListener('drop', closeOnDrop, true)
  }, [onClose])

  const browse = async ({ currentTarget }: MouseEvent, chooser: 'chooseFolder' | 'chooseArchive') => {
    const path = await request(chooser, { title: dialog.title })
    if (!path) return
    flushSync(() => {
      setSource(path)
      setRef('')
    })
    currentTarget.closest('form')?.requestSubmit()
  }

  return (
    <Dialog
      {...dialog}
      canSubmit={source.trim() !== ''}
      onSubmit={() => onSubmit({ source: source.trim(), ref: ref.trim() || undefined })}
    >
      <TextField
        label={t('source.label')}
        placeholder={t('source.example')}
        hint={t('source.hint')}
        value={source}
        onChange={setSource}
      />
      <TextField
        label={t('source.ref')}
        placeholder={t('source.defaultBranch')}
        value={ref}
        onChange={setRef}
      />
      <fieldset className="field">
        <legend>{t('source.local')}</legend>
        <div className="columns">
          <Button icon={FolderOpen} onClick={(event) => browse(event, 'chooseFolder')}>
            {t('source.chooseFolder')}
          </Button>
          <Button icon={FileArchive} onClick={(event) => browse(event, 'chooseArchive')}>
            {t('source.chooseArchive')}
          </Button>
        </div>
      </fieldset>
    </Dialog>
  )
}

export const askForSource = (question: Question) => openDialog(() => <SourceDialog {...question} />)
