import { type Incoming, filesRemovedBy } from '#shared/model/app.ts'
import { runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Diffs } from '../components/Diff.tsx'
import { Badge, SourceName } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { draftKey, useDraftKeys } from '../data/drafts.ts'
import { acceptIncoming, openMerge } from '../merge/MergeDialog.tsx'
import { RiskList } from '../risks/RiskList.tsx'
import { formatList } from '../text/format.ts'
import { t } from '../text/language.ts'
import { ReviewCard } from './ReviewCard.tsx'

export function IncomingChange({ item }: { item: Incoming }) {
  const { key, via, deletes, renames, from, author, reason, diffs, conflicts, risks } = item
  const unsaved = useDraftKeys().some((each) => each.startsWith(draftKey(key, 'merge')))
  const conflicted = conflicts.length > 0
  const removed = filesRemovedBy(item)
  const isNew = diffs.some(({ path, status }) => path === 'SKILL.md' && status === 'added')
  const title = deletes ? t(`incoming.deletes.${deletes}`) : isNew ? t('incoming.newSkill') : undefined
  return (
    <ReviewCard
      item={item}
      title={renames ? t('incoming.renamed', { name: renames }) : title}
      hint={deletes || removed.length > 0 ? t('incoming.deletesHint') : renames && t('incoming.renamedHint')}
      isPreset={deletes === 'preset'}
      decision={
        <>
          <Button onClick={() => runChange('incoming.reject', { key })}>{t('review.reject')}</Button>
          <Button look="primary" onClick={() => (conflicted ? openMerge(item) : acceptIncoming(key))}>
            {conflicted ? t('incoming.merge') : t('incoming.accept')}…
          </Button>
        </>
      }
    >
      <div className="stack tight">
        <div className="row">
          <Badge>{t(`incoming.${via}`)}</Badge>
          {author && <b className="clip">{author}</b>}
          <SourceName url={from} />
        </div>
        {reason && <q className="reason">{reason}</q>}
      </div>
      {conflicted && (
        <Notice tone="warning" action={unsaved && <Badge tone="accent">{t('state.unsaved')}</Badge>}>
          {t('incoming.conflicts', { files: formatList(conflicts.map(({ path }) => path)) })}
        </Notice>
      )}
      {removed.length > 0 && (
        <Notice tone="warning">{t('incoming.deletesFiles', { files: formatList(removed) })}</Notice>
      )}
      <RiskList risks={risks} />
      {!deletes && <Diffs diffs={diffs} />}
      {deletes === 'skill' && (
        <details>
          <summary>{t('zone.files', { count: diffs.length })}</summary>
          <div className="stack">
            <Diffs diffs={diffs} />
          </div>
        </details>
      )}
    </ReviewCard>
  )
}
