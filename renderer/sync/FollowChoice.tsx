import { FOLLOW_CHOICES } from '#shared/model/sources.ts'
import { Choice } from '../components/fields.tsx'
import { useQuery } from '../data/query.ts'
import { t } from '../text/language.ts'
import { runSync } from './SharingDialog.tsx'

/** Shows nothing for a skill that is not synced. */
export function FollowChoice({ id }: { id: string }) {
  const own = useQuery('sync.status', {}).data?.followed.find((each) => each.id === id)
  if (!own) return null
  return (
    <div className="zone-bar">
      <Choice
        label={t('sync.follow')}
        value={own.what}
        options={FOLLOW_CHOICES.map((value) => ({ value, label: t(`follow.${value}`) }))}
        onChange={(what) => void runSync({ follow: { what, ids: [id] } })}
      />
    </div>
  )
}
