import { lazy, Suspense } from 'react'
import { attempt } from '../../components/toasts.ts'
import { useNavigation } from '../../data/navigation.ts'
import type { FileDraft } from './use-file-draft.tsx'

const CodeEditor = lazy(() => import('../../components/CodeEditor.tsx'))

/** Read-only without `onSave`. */
export function DraftEditor({ draft, onSave }: { draft: FileDraft; onSave?: () => Promise<unknown> }) {
  const place = useNavigation((navigation) => navigation.place)
  return (
    <Suspense fallback={<div className="code-editor" />}>
      <CodeEditor
        path={draft.path}
        text={draft.text}
        readOnly={!onSave}
        goTo={place?.path === draft.path ? place : undefined}
        onChange={draft.edit}
        onSave={() => draft.dirty && onSave && void attempt(onSave)}
      />
    </Suspense>
  )
}
