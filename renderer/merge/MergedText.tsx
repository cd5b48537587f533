import { lazy, Suspense } from 'react'
import { Button } from '../components/Button.tsx'
import { Badge } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { useDrafts } from '../data/drafts.ts'
import { useFileDraft } from '../skill/editing/use-file-draft.tsx'
import { t } from '../text/language.ts'
import { countOverlaps, firstOverlap, settleFirstOverlap } from '#shared/conflict-markers.ts'

const CodeEditor = lazy(() => import('../components/CodeEditor.tsx'))

const KEEPS = ['mine', 'theirs', 'both'] as const

export function MergedText({ draftKey, path, merged }: { draftKey: string; path: string; merged: string }) {
  const { text, dirty, edit, discard } = useFileDraft(draftKey, path, merged)
  const outdated = useDrafts((drafts) => dirty && drafts[draftKey]?.base !== merged)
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
      <Suspense fallback={<div className="code-editor" />}>
        <CodeEditor path={path} text={text} readOnly={false} reveal={next} onChange={edit} />
      </Suspense>
    </div>
  )
}
