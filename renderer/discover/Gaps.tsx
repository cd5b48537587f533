import { Search } from 'lucide-react'
import { Button } from '../components/Button.tsx'
import { useFit } from '../fit/use-fit.ts'
import { formatList } from '../text/format.ts'
import { t } from '../text/language.ts'

const MOST_SHOWN = 12

/** What the user's projects use and no skill covers. Nothing is sent before a click. */
export function Gaps({ onSearch }: { onSearch: (words: string) => void }) {
  const uses = useFit().projects.flatMap(({ name, gaps }) => gaps.map((gap) => ({ gap, name })))
  const gaps = [...Map.groupBy(uses, ({ gap }) => gap)].sort(([, a], [, b]) => b.length - a.length)
  if (gaps.length === 0) return null
  return (
    <div className="toolbar">
      <p className="hint">{t('fit.gaps')}</p>
      {gaps.slice(0, MOST_SHOWN).map(([gap, projects]) => (
        <Button
          key={gap}
          icon={Search}
          title={t('fit.usedBy', { projects: formatList(projects.map(({ name }) => name)) })}
          onClick={() => onSearch(gap)}
        >
          {gap}
        </Button>
      ))}
    </div>
  )
}
