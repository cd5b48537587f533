import { CircleAlert } from 'lucide-react'
import { Component, type ReactNode } from 'react'
import { Button } from '../components/Button.tsx'
import { EmptyState } from '../components/layout.tsx'
import { explain } from '../data/call.ts'
import { closeSkill } from '../data/navigation.ts'
import { t } from '../text/language.ts'

/** Keeps a fault in one screen from blanking the window. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error: unknown }> {
  override state: { error: unknown } = { error: undefined }

  static getDerivedStateFromError = (error: unknown) => ({ error })

  #retry = () => {
    closeSkill()
    this.setState({ error: undefined })
  }

  override render() {
    if (this.state.error === undefined) return this.props.children
    return (
      <EmptyState
        icon={CircleAlert}
        title={t('app.screenFailed')}
        hint={explain(this.state.error)}
        actions={<Button onClick={this.#retry}>{t('common.retry')}</Button>}
      />
    )
  }
}
