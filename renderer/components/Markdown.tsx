import './markdown.css'
import { lazy, Suspense } from 'react'

const SafeMarkdown = lazy(() => import('./SafeMarkdown.tsx'))

// Parsing more than this would freeze the window, so it is shown as it is.
const MAX_RENDERED_CHARACTERS = 200_000

export function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      <Suspense>
        {text.length > MAX_RENDERED_CHARACTERS ? <pre>{text}</pre> : <SafeMarkdown text={text} />}
      </Suspense>
    </div>
  )
}
