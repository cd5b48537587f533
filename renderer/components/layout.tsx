import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { explain } from '../data/call.ts'
import { refreshAll, type Answer } from '../data/query.ts'
import { sourceName } from '../text/format.ts'
import { shortenPath, t } from '../text/language.ts'
import { Button } from './Button.tsx'
import { Notice } from './Notice.tsx'

interface Titled {
  title: string
  hint?: string
  actions?: ReactNode
  children?: ReactNode
}

export function ScreenHeader({ title, hint, actions }: Omit<Titled, 'children'>) {
  return (
    <header className="screen-header">
      <h1>{title}</h1>
      <p className="muted clip grow">{hint}</p>
      {actions}
    </header>
  )
}

export function Section({ title, hint, actions, children }: Titled) {
  return (
    <section className="section" aria-label={title}>
      <div className="row">
        <div className="grow">
          <h2>{title}</h2>
          {hint && <p className="hint">{hint}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  )
}

export function Setting({ title, hint, children }: Omit<Titled, 'actions'>) {
  return (
    <div className="row setting">
      <div className="grow">
        <b>{title}</b>
        <p className="hint">{hint}</p>
      </div>
      {children}
    </div>
  )
}

export function EmptyState({
  icon: Icon,
  title,
  hint,
  actions,
}: Omit<Titled, 'children'> & { icon: LucideIcon }) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      <p>{hint}</p>
      {actions && <div className="row">{actions}</div>}
    </div>
  )
}

export type Tone = 'accent' | 'good' | 'warning' | 'danger'

export function Badge({ tone, children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone ?? ''}`}>{children}</span>
}

export function Path({ path, shown = shortenPath(path) }: { path: string; shown?: string }) {
  return (
    <span className="path clip keep-end" title={path}>
      <bdi dir="ltr">{shown}</bdi>
    </span>
  )
}

export function SourceName({ url }: { url: string }) {
  return <Path path={url} shown={sourceName(url)} />
}

/** Shows only after a moment, so that a quick answer does not flicker. */
export function Loading() {
  return <p className="loading">{t('common.loading')}</p>
}

/** Draws an answer once it is there, and says so if it could not be had. */
export function Loaded<Data>({
  answer,
  children,
}: {
  answer: Answer<Data>
  children: (data: Data) => ReactNode
}) {
  return (
    <>
      {answer.error !== undefined && (
        <div className="padded load-failure">
          <Notice tone="danger" action={<Button onClick={refreshAll}>{t('common.retry')}</Button>}>
            {explain(answer.error)}
          </Notice>
        </div>
      )}
      {answer.data === undefined && answer.error === undefined && <Loading />}
      {answer.data !== undefined && children(answer.data)}
    </>
  )
}
