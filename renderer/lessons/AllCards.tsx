import './lessons.css'
import { Plus, Search, StickyNote } from 'lucide-react'
import { useMemo } from 'react'
import type { SkillCard } from '#shared/model/lessons.ts'
import { Button } from '../components/Button.tsx'
import { Checkbox, Choice } from '../components/fields.tsx'
import { EmptyState, Loaded } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { Paged } from '../components/Paged.tsx'
import { SearchBox } from '../components/SearchBox.tsx'
import { draftKey, skillPathOf, useDrafts } from '../data/drafts.ts'
import { useSkills } from '../data/library.ts'
import { showCard, useNavigation } from '../data/navigation.ts'
import { useQuery } from '../data/query.ts'
import { SEARCH_ID } from '../library/Toolbar.tsx'
import { PointerButtons } from '../review/decisions.tsx'
import { CardEditor } from '../skill/cards/CardEditor.tsx'
import { CardView } from '../skill/cards/CardView.tsx'
import { t } from '../text/language.ts'
import { useCardsView, useFoundCards } from './all-cards.ts'
import { openNewCard } from './NewCardDialog.tsx'

const POINTERS_SHOWN = 2

/** Switches Library between its skills and their cards. */
export function SkillsOrCards() {
  return (
    <div className="skills-or-cards">
      <Choice
        label={t('card.view')}
        value={useNavigation(({ listed }) => listed)}
        options={[
          { value: 'skills', label: t('picker.skills') },
          { value: 'cards', label: t('tab.cards') },
        ]}
        onChange={(listed) => useNavigation.setState({ listed })}
      />
    </div>
  )
}

/** A skill's first card helps only once SKILL.md points to it. */
function MissingPointers() {
  const items = useQuery('review.list', {}).data ?? []
  return items
    .flatMap((item) => (item.kind === 'pointer' ? item.skill : []))
    .slice(0, POINTERS_SHOWN)
    .map((id) => (
      <Notice key={id} action={<PointerButtons id={id} />}>
        <b>{id}</b> · {t('review.pointer')}
      </Notice>
    ))
}

function CardList({ cards, search }: { cards: SkillCard[]; search: string }) {
  const skills = useSkills()
  const byId = useMemo(() => new Map(skills.map((skill) => [skill.id, skill])), [skills])
  const unsaved = Object.entries(useDrafts()).flatMap(([key, draft]) => {
    const path = skillPathOf(key)
    const skill = key === draftKey(path, 'cards') && skills.find((each) => each.path === path)
    return skill ? { key, draft, id: skill.id } : []
  })
  return (
    <div className="scroll page stack all-cards">
      {!search && <MissingPointers />}
      {unsaved.map(({ key, draft, id }) => (
        <CardEditor
          key={key}
          skill={id}
          draftKey={key}
          draft={draft}
          heading={<b className="muted">{id}</b>}
        />
      ))}
      <Paged key={search} items={cards} size={20}>
        {(card) => {
          const skill = byId.get(card.skill)
          const heading = (
            <Button look="link" onClick={() => showCard(card.skill, card.path)}>
              {card.skill}
            </Button>
          )
          return (
            skill && (
              <CardView key={`${card.skill}/${card.path}`} skill={skill} card={card} heading={heading} />
            )
          )
        }}
      </Paged>
      {cards.length + unsaved.length === 0 &&
        (search ? (
          <EmptyState icon={Search} title={t('card.noMatch')} />
        ) : (
          <EmptyState icon={StickyNote} title={t('card.empty')} hint={t('card.noneHint')} />
        ))}
    </div>
  )
}

export function AllCards() {
  const { search, retired } = useCardsView()
  const answer = useFoundCards(search, retired)
  return (
    <>
      <div className="toolbar cards-toolbar">
        <SearchBox
          id={SEARCH_ID}
          label={t('card.search')}
          value={search}
          onChange={(typed) => useCardsView.setState({ search: typed })}
        />
        <span className="muted grow">{answer.data && t('zone.cards', { count: answer.data.length })}</span>
        <Checkbox
          label={t('card.showRetired')}
          checked={retired}
          onChange={(checked) => useCardsView.setState({ retired: checked })}
        />
        <Button icon={Plus} onClick={openNewCard}>
          {t('card.new')}
        </Button>
      </div>
      <Loaded answer={answer}>{(cards) => <CardList cards={cards} search={search.trim()} />}</Loaded>
    </>
  )
}
