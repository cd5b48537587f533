import { useState } from 'react'
import type { SkillDetail } from '#shared/model/skill.ts'
import { runChange } from '../changes/change.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { TextField } from '../components/fields.tsx'
import { attempt } from '../components/toasts.ts'
import { draftKey, useDrafts, useDraftText } from '../data/drafts.ts'
import { useSkills } from '../data/library.ts'
import { useNavigation } from '../data/navigation.ts'
import { takesCards } from '../skill/cards/CardView.tsx'
import { t } from '../text/language.ts'
import { searchSkills } from '#shared/search.ts'

const SKILLS_SUGGESTED = 12

export function Jot({ skill: { id, path } }: { skill: SkillDetail }) {
  const key = draftKey(path, 'jot')
  const [text, setText] = useDraftText(key)

  // Emptied first: a note sent twice would count as two occasions.
  const jot = async () => {
    setText('')
    let added
    try {
      added = await runChange('notes.add', { id, text })
    } finally {
      if (!added && !useDrafts.getState()[key]) setText(text)
    }
  }

  return (
    <form
      className="row"
      onSubmit={(event) => {
        event.preventDefault()
        if (text.trim() !== '') void attempt(jot)
      }}
    >
      <input
        className="grow"
        aria-label={t('action.jot')}
        placeholder={t('notes.placeholder')}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </form>
  )
}

function JotDialog() {
  const skills = useSkills().filter(takesCards)
  const open = useNavigation(({ skill }) => skills.find(({ id }) => id === skill)?.id)
  const [text, setText] = useState('')
  const [id, setId] = useState(open ?? '')
  return (
    <Dialog
      title={t('action.jot')}
      submitLabel={t('common.add')}
      canSubmit={text.trim() !== '' && id.trim() !== ''}
      onSubmit={() => runChange('notes.add', { id: id.trim(), text })}
    >
      <TextField label={t('notes.text')} value={text} onChange={setText} />
      <TextField
        label={t('notes.skill')}
        suggestions={searchSkills(skills, id)
          .slice(0, SKILLS_SUGGESTED)
          .map((skill) => skill.id)}
        value={id}
        onChange={setId}
      />
    </Dialog>
  )
}

export const openJot = () => openDialog(() => <JotDialog />)
