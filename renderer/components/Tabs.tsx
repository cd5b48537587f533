import { Tabs as Radix } from 'radix-ui'
import type { ReactNode } from 'react'

interface Props<Tab> {
  tabs: { value: Tab; label: ReactNode }[]
  value: Tab
  onChange: (tab: Tab) => void
  children: ReactNode
}

export function Tabs<Tab extends string>({ tabs, value, onChange, children }: Props<Tab>) {
  return (
    <Radix.Root className="fill" value={value} onValueChange={(tab) => onChange(tab as Tab)}>
      <Radix.List className="tabs">
        {tabs.map((tab) => (
          <Radix.Trigger key={tab.value} value={tab.value}>
            {tab.label}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content key={value} className="fill" value={value} tabIndex={-1}>
        {children}
      </Radix.Content>
    </Radix.Root>
  )
}
