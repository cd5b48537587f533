import './markdown.css'
import { lazy, Suspense } from 'react'
import { isRenderable } from '../text/markdown-limits.ts'

const SafeMarkdown = lazy(() => import('./SafeMarkdown.tsx'))

export function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      <Suspense>{isRenderable(text) ? <SafeMarkdown text={text} /> : <pre>{text}</pre>}</Suspense>
    </div>
  )
}
