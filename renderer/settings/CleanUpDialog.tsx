import { useState, type ReactNode } from 'react'
import { CLEANABLE_PARTS, DEFAULT_DAYS_KEPT, SPARE_PARTS } from '#shared/model/storage.ts'
import type { CleanablePart, Cleanup } from '#shared/model/storage.ts'
import { Notices } from '../changes/PlanParts.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { Checkbox, Choice, toggled } from '../components/fields.tsx'
import { Loaded, Path } from '../components/layout.tsx'
import { Paged } from '../components/Paged.tsx'
import { showToast } from '../components/toasts.ts'
import { call } from '../data/call.ts'
import { refreshAll, useQuery } from '../data/query.ts'
import { formatSize } from '../text/format.ts'
import { say, t } from '../text/language.ts'

const AGES = [90, DEFAULT_DAYS_KEPT, 7, 0]

function Folded({ title, rows }: { title: string; rows: ReactNode[] }) {
  if (rows.length === 0) return null
  return (
    <details>
      <summary>{title}</summary>
      <ul>
        <Paged items={rows} size={50}>
          {(row, index) => <li key={index}>{row}</li>}
        </Paged>
      </ul>
    </details>
  )
}

function Plan({ plan: { parts, bytes, losses, endsUndo } }: { plan: Cleanup }) {
  if (parts.length === 0) return <p>{t('storage.nothing')}</p>
  const paths = parts.flatMap((part) => part.paths)
  return (
    <>
      <p>{t('storage.frees', { size: formatSize(bytes) })}</p>
      <Folded
        title={t('storage.paths', { count: paths.length })}
        rows={paths.map((path) => (
          <Path key={path} path={path} />
        ))}
      />
      <Folded
        title={t('storage.endsUndo', { count: endsUndo.length })}
        rows={endsUndo.map(({ summary }) => say(summary))}
      />
      <Notices tone="warning" notices={losses} />
    </>
  )
}

export function CleanUpDialog() {
  const [parts, setParts] = useState<CleanablePart[]>([...SPARE_PARTS])
  const [olderThanDays, setDays] = useState(DEFAULT_DAYS_KEPT)
  // Agreement is to one plan, so choosing more asks again.
  const [agreedTo, setAgreedTo] = useState<string>()
  const answer = useQuery('storage.clean', { parts, olderThanDays, dryRun: true })
  const plan = answer.data
  const loses = Boolean(plan?.losses.length)
  const forGood = plan !== undefined && agreedTo === plan.digest

  const clean = async () => {
    const agreed = { confirm: true, forGood, expectedPlan: plan?.digest }
    const done = await call('storage.clean', { parts, olderThanDays, ...agreed }).finally(refreshAll)
    if (done.status === 'needs-consent') return null
    return showToast({ text: t('storage.freed', { size: formatSize(done.bytes) }) })
  }

  return (
    <Dialog
      title={t('storage.cleanUp')}
      submitLabel={t(loses ? 'storage.delete' : 'storage.cleanUp')}
      danger={loses}
      canSubmit={plan?.status === 'preview' && (!loses || forGood)}
      onSubmit={clean}
    >
      <div className="storage-choices">
        {CLEANABLE_PARTS.map((part) => (
          <Checkbox
            key={part}
            label={t(`storage.part.${part}`)}
            checked={parts.includes(part)}
            onChange={(on) => setParts(toggled(parts, part, on))}
          />
        ))}
      </div>
      <Choice
        label={t('storage.age')}
        value={String(olderThanDays)}
        options={AGES.map((count) => ({
          value: String(count),
          label: count === 0 ? t('storage.anyAge') : t('storage.days', { count }),
          hint: t('storage.kept'),
        }))}
        onChange={(value) => setDays(Number(value))}
      />
      <Loaded answer={answer}>{(shown) => <Plan plan={shown} />}</Loaded>
      {loses && (
        <Checkbox
          label={t('storage.agree')}
          checked={forGood}
          onChange={(on) => setAgreedTo(on ? plan?.digest : undefined)}
        />
      )}
    </Dialog>
  )
}
