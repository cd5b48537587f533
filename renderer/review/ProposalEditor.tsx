import './review.css'
import { lazy, Suspense } from 'react'

const CodeEditor = lazy(() => import('../components/CodeEditor.tsx'))

export function ProposalEditor(props: { path: string; text: string; onChange: (text: string) => void }) {
  return (
    <div className="box proposal-editor">
      <Suspense fallback={<div className="code-editor" />}>
        <CodeEditor readOnly={false} {...props} />
      </Suspense>
    </div>
  )
}
