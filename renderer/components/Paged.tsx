import { useState, type ReactNode } from 'react'
import { t } from '../text/language.ts'
import { Button } from './Button.tsx'

interface Props<Item> {
  items: readonly Item[]
  size: number
  children: (item: Item, index: number) => ReactNode
}

/** Draws a long list of uneven rows a page at a time. */
export function Paged<Item>({ items, size, children }: Props<Item>) {
  const [limit, setLimit] = useState(size)
  return (
    <>
      {items.slice(0, limit).map(children)}
      {items.length > limit && (
        <Button look="quiet" onClick={() => setLimit(limit + size)}>
          {t('common.showMore', { count: items.length - limit })}
        </Button>
      )}
    </>
  )
}

/** Paged rows in a box. Without rows, it says `empty` or shows nothing. */
export function PagedBox<Item>({ empty, ...rows }: Props<Item> & { empty?: string }) {
  return (
    <div className="box divided">
      {empty && rows.items.length === 0 && <p className="padded muted">{empty}</p>}
      <Paged {...rows} />
    </div>
  )
}
