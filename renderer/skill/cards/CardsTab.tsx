import { Plus, StickyNote } from 'lucide-react'
import { areWithheld, type ListedCard } from '#shared/model/lessons.ts'
import type { SkillDetail } from '#shared/model/skill.ts'
import { previewChange } from '../../changes/change.tsx'
import { Button } from '../../components/Button.tsx'
import { EmptyState, Loaded } from '../../components/layout.tsx'
import { Notice } from '../../components/Notice.tsx'
import { Paged } from '../../components/Paged.tsx'
import { draftItems, draftKey, useDrafts } from '../../data/drafts.ts'
import { showSkill, useNavigation } from '../../data/navigation.ts'
import { useQuery } from '../../data/query.ts'
import { CardMenu } from '../../lessons/CardMenu.tsx'
import { Jot } from '../../lessons/Jot.tsx'
import { Occasions } from '../../lessons/Occasions.tsx'
import { TeachAgents } from '../../lessons/TeachAgents.tsx'
import { WaitingNotes } from '../../lessons/WaitingNotes.tsx'
import { PointerButtons } from '../../review/decisions.tsx'
import { t } from '../../text/language.ts'
import { isEditable, ReadOnlyNotice } from '../ReadOnlyNotice.tsx'
import { OpenZone } from '../Zone.tsx'
import { CardEditor, startCardDraft } from './CardEditor.tsx'
import { CardView, takesCards } from './CardView.tsx'

const PAGE = 20

/** Says what writing a card takes, for a skill that is not in the library. */
function NotYoursYet({ skill }: { skill: SkillDetail }) {
  if (skill.missing || isEditable(skill)) return <ReadOnlyNotice skill={skill} />
  if (takesCards(skill)) return <p className="hint">{t('card.adoptsFirst')}</p>
  const copy = async () => {
    const plan = await previewChange('skills.add', { source: skill.path }, { submitLabel: t('common.add') })
    if (plan?.skills[0]) showSkill(plan.skills[0], 'cards')
  }
  return <Notice action={<Button onClick={copy}>{t('card.makeCopy')}</Button>}>{t('card.vendor')}</Notice>
}

function Cards({ skill, cards }: { skill: SkillDetail; cards: ListedCard[] }) {
  const drafts = useDrafts()
  const lessons = useQuery('lessons.list', { id: skill.id })
  const needsPointer = useQuery('review.list', { id: skill.id }).data?.some(({ kind }) => kind === 'pointer')
  const openedPath = useNavigation(({ place }) => place?.path)
  const sorted = cards.toSorted((a, b) => Number(a.retired) - Number(b.retired))
  const size = Math.max(PAGE, sorted.findIndex(({ path }) => path === openedPath) + 1)
  const editorFor = (slug: string) => {
    const key = draftKey(skill.path, 'cards', slug)
    return drafts[key] && <CardEditor key={key} skill={skill.id} draftKey={key} draft={drafts[key]} />
  }
  // A new card, or a draft whose card was deleted outside.
  const unsaved = draftItems(Object.keys(drafts), draftKey(skill.path, 'cards')).filter(
    (slug) => !cards.some((card) => card.slug === slug),
  )

  return (
    <div className="scroll padded stack cards">
      {areWithheld(cards, skill.risks) && <Notice>{t('card.withheld')}</Notice>}
      {needsPointer && <Notice action={<PointerButtons id={skill.id} />}>{t('review.pointer')}</Notice>}
      {unsaved.map((slug) => editorFor(slug))}
      {isEditable(skill) && (
        <Loaded answer={lessons}>
          {({ notes }) => <WaitingNotes skill={skill} cards={cards} notes={notes} />}
        </Loaded>
      )}
      <Paged key={size} items={sorted} size={size}>
        {(card) => (
          <CardView
            key={card.path}
            skill={skill}
            card={card}
            opened={card.path === openedPath}
            menu={isEditable(skill) && <CardMenu skill={skill} card={card} />}
          >
            {lessons.data && isEditable(skill) && (
              <Occasions skill={skill} card={card} lessons={lessons.data} />
            )}
          </CardView>
        )}
      </Paged>
      {cards.length + unsaved.length === 0 && !lessons.data?.notes.length && (
        <EmptyState icon={StickyNote} title={t('card.empty')} hint={t('card.emptyHint')} />
      )}
      {isEditable(skill) && <TeachAgents />}
    </div>
  )
}

export function CardsTab({ skill }: { skill: SkillDetail }) {
  const cards = useQuery('cards.list', { id: skill.id })
  const newKey = draftKey(skill.path, 'cards')
  const adding = useDrafts((drafts) => newKey in drafts)
  return (
    <>
      <div className="zone-bar stack tight">
        {takesCards(skill) && (
          <OpenZone hint={t('zone.openHint')}>
            <Button icon={Plus} disabled={adding} onClick={() => startCardDraft(newKey)}>
              {t('card.new')}
            </Button>
          </OpenZone>
        )}
        <NotYoursYet skill={skill} />
        {takesCards(skill) && <Jot skill={skill} />}
      </div>
      {!skill.missing && <Loaded answer={cards}>{(loaded) => <Cards skill={skill} cards={loaded} />}</Loaded>}
    </>
  )
}
