import { lazy, Suspense, type ComponentProps } from 'react'

const CodeEditor = lazy(() => import('./CodeEditor.tsx'))

/** Loads CodeMirror when it is first shown, which keeps it out of the launch. */
export function Editor(props: ComponentProps<typeof CodeEditor>) {
  return (
    <Suspense fallback={<div className="code-editor" />}>
      <CodeEditor {...props} />
    </Suspense>
  )
}
