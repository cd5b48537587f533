import './review.css'
import { CheckCheck, Lightbulb } from 'lucide-react'
import type { ReviewItem } from '#shared/model/app.ts'
import { LESSONS_SHOWN } from '#shared/model/learning.ts'
import { runChange } from '../changes/change.tsx'
import { PreviewButton } from '../changes/PreviewButton.tsx'
import { Button } from '../components/Button.tsx'
import { Diffs } from '../components/Diff.tsx'
import { EmptyState, Loaded, Path, ScreenHeader } from '../components/layout.tsx'
import { Paged } from '../components/Paged.tsx'
import { showToast } from '../components/toasts.ts'
import { call } from '../data/call.ts'
import { useOverview } from '../data/library.ts'
import { refreshAll, useQuery } from '../data/query.ts'
import { removeSkills } from '../library/skill-actions.ts'
import { NotesToDistil } from '../lessons/NotesToDistil.tsx'
import { RiskList } from '../risks/RiskList.tsx'
import { say, t } from '../text/language.ts'
import { Outcomes, TrialButtons } from '../trials/Trials.tsx'
import { OutsideEditButtons, PointerButtons } from './decisions.tsx'
import { IncomingChange } from './IncomingChange.tsx'
import { News } from './News.tsx'
import { Proposal } from './Proposal.tsx'
import { ReviewCard } from './ReviewCard.tsx'
import { StrandedEdit, useStrandedEdits } from './StrandedEdit.tsx'
import { SuggestedCard } from './SuggestedCard.tsx'

type PlainItem = Exclude<ReviewItem, { kind: 'proposal' | 'incoming' }>

function Decision({ item }: { item: PlainItem }) {
  const id = item.skill
  const remove = <Button onClick={() => removeSkills([{ id }])}>{t('common.remove')}</Button>
  const restore = { look: 'primary', label: t('common.restore') } as const
  switch (item.kind) {
    case 'changed':
      return <OutsideEditButtons id={id} />
    case 'pointer':
      return <PointerButtons id={id} />
    case 'canary':
      return <TrialButtons trial={item.trial} />
    case 'held':
      return (
        <>
          {remove}
          <PreviewButton label={t('risk.release')} command="risks.dismiss" input={{ id }} reason="optional" />
        </>
      )
    case 'lost-cards':
      return (
        <>
          <Button onClick={() => runChange('cards.recover', { id, restore: false })}>
            {t('common.dismiss')}
          </Button>
          <PreviewButton {...restore} command="cards.recover" input={{ id }} />
        </>
      )
    case 'missing':
      return (
        <>
          {remove}
          {item.iteration !== null && (
            <PreviewButton
              {...restore}
              command="history.rollback"
              input={{ id, iteration: item.iteration }}
            />
          )}
        </>
      )
  }
}

function Evidence({ item }: { item: PlainItem }) {
  switch (item.kind) {
    case 'changed':
    case 'pointer':
      return <Diffs diffs={[item.diff]} />
    case 'canary':
      return (
        <>
          <p>{item.trial.canary.said.map(say).join(' ')}</p>
          <Outcomes trial={item.trial} />
        </>
      )
    case 'held':
      return <RiskList risks={item.risks} />
    case 'lost-cards':
      return (
        <ul className="box divided">
          {item.titles.map((title, index) => (
            <li key={index}>{title}</li>
          ))}
        </ul>
      )
    case 'missing':
      return <Path path={item.path} />
  }
}

function reviewItemKey(item: ReviewItem): string | number {
  if (item.kind === 'proposal') return item.proposal
  return item.kind === 'incoming' ? item.key : `${item.kind} ${item.skill}`
}

function Item({ item }: { item: ReviewItem }) {
  if (item.kind === 'proposal') return <Proposal item={item} />
  if (item.kind === 'incoming') return <IncomingChange item={item} />
  return (
    <ReviewCard item={item} decision={<Decision item={item} />}>
      <Evidence item={item} />
    </ReviewCard>
  )
}

function Inbox({ items }: { items: ReviewItem[] }) {
  const edits = useStrandedEdits(items)
  const news = useQuery('news.list', {}).data ?? []
  const lessons = useQuery('learning.list', {}).data?.suggestions ?? []
  if (items.length + edits.length + news.length + lessons.length === 0)
    return <EmptyState icon={CheckCheck} title={t('review.empty')} hint={t('review.emptyHint')} />
  return (
    <div className="scroll page stack">
      {edits.map((edit) => (
        <StrandedEdit key={edit.draftKey} {...edit} />
      ))}
      <Paged items={items} size={20}>
        {(item) => <Item key={reviewItemKey(item)} item={item} />}
      </Paged>
      <Paged items={lessons} size={LESSONS_SHOWN}>
        {(lesson) => <SuggestedCard key={lesson.key} suggestion={lesson} />}
      </Paged>
      <News entries={news} />
    </div>
  )
}

async function findLessons(): Promise<void> {
  await call('app.scan', { quick: true })
  await call('learning.find', {})
  await refreshAll()
  const count = (await call('learning.list', {})).suggestions.length
  showToast({ text: count > 0 ? t('learn.found', { count }) : t('learn.none') })
}

export function ReviewScreen() {
  const find = useOverview().settings.readPrompts && (
    <Button icon={Lightbulb} onClick={findLessons}>
      {t('learn.find')}
    </Button>
  )
  return (
    <>
      <ScreenHeader title={t('action.review')} hint={t('review.hint')} actions={find} />
      <NotesToDistil />
      <Loaded answer={useQuery('review.list', {})}>{(items) => <Inbox items={items} />}</Loaded>
    </>
  )
}
