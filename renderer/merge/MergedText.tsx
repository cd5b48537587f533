import { Button } from '../components/Button.tsx'
import { Editor } from '../components/Editor.tsx'
import { Badge } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { useFileDraft } from '../skill/editing/use-file-draft.tsx'
import { t } from '../text/language.ts'
import { countOverlaps, firstOverlap, settleFirstOverlap } from '#shared/conflict-markers.ts'

const KEEPS = ['mine', 'theirs', 'both'] as const

export function MergedText({ draftKey, path, merged }: { draftKey: string; path: string; merged: string }) {
  const { text, dirty, outdated, edit, discard } = useFileDraft(draftKey, path, merged)
  const overlaps = countOverlaps(text)
  const next = firstOverlap(text)
  return (
    <div className="merged box fill">
      <header className="row">
        <b>{t('merge.result')}</b>
        <Badge tone={overlaps > 0 ? 'warning' : 'good'}>
          {overlaps > 0 ? t('merge.overlaps', { count: overlaps }) : t('merge.settled')}
        </Badge>
        <span className="grow" />
        {dirty && (
          <Button look="quiet" onClick={discard}>
            {t('merge.restart')}
          </Button>
        )}
        {next !== undefined && (
          <>
            <span className="hint clip">{t('merge.next')}</span>
            {KEEPS.map((keep) => (
              <Button key={keep} onClick={() => edit(settleFirstOverlap(text, keep))}>
                {t(`mergeKeep.${keep}`)}
              </Button>
            ))}
          </>
        )}
      </header>
      {outdated && <Notice tone="warning">{t('merge.outdated')}</Notice>}
      <Editor path={path} text={text} readOnly={false} reveal={next} onChange={edit} />
    </div>
  )
}
