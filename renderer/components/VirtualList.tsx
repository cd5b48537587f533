import { useVirtualizer } from '@tanstack/react-virtual'
import { useRef, type ReactNode } from 'react'

const ROW_HEIGHT = 32

interface Props<Item> {
  label: string
  items: readonly Item[]
  /** Beyond this many rows it scrolls. */
  rows?: number
  children: (item: Item) => ReactNode
}

/** A list of single-line rows that may be thousands long. */
export function VirtualList<Item>({ label, items, rows = 8, children }: Props<Item>) {
  const scroller = useRef<HTMLDivElement>(null)
  // oxlint-disable-next-line react/incompatible-library -- It only clashes with React Compiler, which is not used.
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  })
  return (
    <div ref={scroller} className="virtual-list" style={{ maxHeight: (rows + 0.5) * ROW_HEIGHT }}>
      <ul aria-label={label} style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => (
          <li
            key={index}
            aria-posinset={index + 1}
            aria-setsize={items.length}
            style={{ top: start, height: ROW_HEIGHT }}
          >
            {children(items[index] as Item)}
          </li>
        ))}
      </ul>
    </div>
  )
}
