import { useEffect, useRef, useState } from 'react'
import { create } from 'zustand'
import type { Connection } from '#shared/model/agents.ts'
import { Button } from '../components/Button.tsx'
import { Loaded, Section } from '../components/layout.tsx'
import { showScreen } from '../data/navigation.ts'
import { useQuery } from '../data/query.ts'
import { t } from '../text/language.ts'
import { Briefing } from './Briefing.tsx'
import { ConnectionRow } from './ConnectionRow.tsx'

/** The list takes focus once it is drawn, which may be after its screen is. */
const useWantsFocus = create(() => false)

export function showConnections(): void {
  showScreen('tools')
  useWantsFocus.setState(true, true)
}

function Tool({ connection }: { connection: Connection }) {
  const [open, setOpen] = useState(false)
  return (
    <ConnectionRow
      connection={connection}
      actions={
        <Button look="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
          {t('told.title')}
        </Button>
      }
    >
      {open && <Briefing connection={connection} />}
    </ConnectionRow>
  )
}

function Tools({ connections }: { connections: Connection[] }) {
  const list = useRef<HTMLUListElement>(null)
  const wantsFocus = useWantsFocus()
  useEffect(() => {
    if (!wantsFocus) return
    list.current?.querySelector<HTMLElement>('[role=switch]:enabled')?.focus()
    useWantsFocus.setState(false, true)
  }, [wantsFocus])
  return (
    <ul ref={list} className="box divided">
      {connections.map((connection) => (
        <Tool key={connection.tool} connection={connection} />
      ))}
    </ul>
  )
}

export function Connections() {
  return (
    <Section title={t('connect.title')} hint={t('connect.hint')}>
      <Loaded answer={useQuery('connections.list', {})}>
        {(connections) => <Tools connections={connections} />}
      </Loaded>
    </Section>
  )
}
