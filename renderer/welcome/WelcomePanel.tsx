import './welcome.css'
import type { ReactNode } from 'react'
import { JobProgress } from '../components/JobProgress.tsx'
import { Logo } from '../components/Logo.tsx'
import { t } from '../text/language.ts'

interface Props {
  title: string
  hint: string
  footer: ReactNode
  children: ReactNode
}

export function WelcomePanel({ title, hint, footer, children }: Props) {
  return (
    <aside className="welcome" aria-label={t('welcome.label')}>
      <div className="scroll stack loose">
        <Logo />
        <div className="stack tight">
          <h1>{title}</h1>
          <p className="muted">{hint}</p>
        </div>
        {children}
      </div>
      <footer className="stack tight">
        <JobProgress />
        {footer}
      </footer>
    </aside>
  )
}
