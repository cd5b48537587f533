import { ImageOff } from 'lucide-react'
import { memo } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { request } from '../data/bridge.ts'
import { attempt } from './toasts.ts'

interface SyntaxNode {
  type: string
  children?: SyntaxNode[]
}

const HOLDS_BLOCKS = new Set(['root', 'blockquote', 'listItem'])

/** Raw HTML is shown as code, comments included: an agent reads them, so a person should see them. */
function htmlAsCode(node: SyntaxNode): void {
  for (const child of node.children ?? []) {
    if (child.type === 'html') child.type = HOLDS_BLOCKS.has(node.type) ? 'code' : 'inlineCode'
    else htmlAsCode(child)
  }
}

const plugins = [remarkGfm, () => htmlAsCode]

const components: Components = {
  a: ({ href = '', children }) =>
    /^https?:\/\//i.test(href) ? (
      <a
        href={href}
        title={href}
        onClick={(event) => {
          event.preventDefault()
          void attempt(() => request('openLink', href))
        }}
      >
        {children}
      </a>
    ) : (
      <span className="inert-link" title={href}>
        {children}
      </span>
    ),
  img: ({ src, alt }) => (
    <span className="badge" title={src}>
      <ImageOff />
      {alt || src}
    </span>
  ),
}

export default memo(function SafeMarkdown({ text }: { text: string }) {
  return (
    <ReactMarkdown remarkPlugins={plugins} components={components}>
      {text}
    </ReactMarkdown>
  )
})
