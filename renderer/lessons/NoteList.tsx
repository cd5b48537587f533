import type { Note } from '#shared/model/lessons.ts'
import type { Card } from '#shared/model/skill.ts'
import { runChange } from '../changes/change.tsx'
import { MoreButton } from '../components/MoreButton.tsx'
import { Paged } from '../components/Paged.tsx'
import { useQuery } from '../data/query.ts'
import { dotted, folderName, formatMoment } from '../text/format.ts'
import { t } from '../text/language.ts'

/** Enough of a conversation's id to tell it from the next. */
const ID_SHOWN = 8

function NoteRow({ note, cards }: { note: Note; cards: Card[] }) {
  const { id, text, at, author, typed, conversation, project, card } = note
  const mark = (slug: string | null) => runChange('notes.mark', { note: id, slug })
  return (
    <li className="row">
      <div className="grow">
        <p>{text}</p>
        <span className="hint">
          {dotted(
            formatMoment(at),
            author,
            project && folderName(project),
            !typed && conversation && t('notes.conversation', { id: conversation.slice(-ID_SHOWN) }),
          )}
        </span>
      </div>
      <MoreButton
        groups={[
          cards
            .filter(({ slug, retired }) => !retired && slug !== card)
            .map(({ slug, title }) => ({ label: t('notes.mark', { title }), run: () => mark(slug) })),
          [
            card !== null && { label: t('notes.unmark'), run: () => mark(null) },
            { label: t('notes.remove'), run: () => runChange('notes.remove', { note: id }) },
          ],
        ]}
      />
    </li>
  )
}

export function NoteList({ skill, notes }: { skill: string; notes: Note[] }) {
  const cards = useQuery('cards.list', { id: skill }).data ?? []
  return (
    <ul className="box divided">
      <Paged items={notes} size={5}>
        {(note) => <NoteRow key={note.id} note={note} cards={cards} />}
      </Paged>
    </ul>
  )
}
