import { lazy, Suspense } from 'react'
import { attempt } from '../../components/toasts.ts'
import type { FileDraft } from './use-file-draft.tsx'

const CodeEditor = lazy(() => import('../../components/CodeEditor.tsx'))

/** Read-only without `onSave`. */
export function DraftEditor({ draft, onSave }: { draft: FileDraft; onSave?: () => Promise<unknown> }) {
  return (
    <Suspense fallback={<div className="code-editor" />}>
      <CodeEditor
        path={draft.path}
        text={draft.text}
        readOnly={!onSave}
        onChange={draft.edit}
        onSave={() => draft.dirty && onSave && void attempt(onSave)}
      />
    </Suspense>
  )
}
