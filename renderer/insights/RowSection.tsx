import type { ReactNode } from 'react'
import { Section } from '../components/layout.tsx'
import { Paged } from '../components/Paged.tsx'

const ROWS_PER_PAGE = 8

interface Props<Item> {
  title: string
  hint?: string
  empty: string
  items: Item[]
  children: (item: Item) => ReactNode
}

export function RowSection<Item>({ title, hint, empty, items, children }: Props<Item>) {
  return (
    <Section title={title} hint={items.length > 0 ? hint : undefined}>
      <div className="box divided insight-rows">
        {items.length === 0 && <p className="muted">{empty}</p>}
        <Paged items={items} size={ROWS_PER_PAGE}>
          {children}
        </Paged>
      </div>
    </Section>
  )
}
