import { useState } from 'react'
import { searchSkills } from '#shared/search.ts'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { TextField } from '../components/fields.tsx'
import { draftKey, useDrafts } from '../data/drafts.ts'
import { useSkills } from '../data/library.ts'
import { useNavigation } from '../data/navigation.ts'
import { startCardDraft } from '../skill/cards/CardEditor.tsx'
import { takesCards } from '../skill/cards/CardView.tsx'
import { t } from '../text/language.ts'
import { showAllCards } from './all-cards.ts'

const SKILLS_SUGGESTED = 12

/** Asks only for the skill. The card is written in the view of all cards, where its draft is kept. */
function NewCardDialog() {
  const skills = useSkills().filter(takesCards)
  const open = useNavigation(({ skill }) => skills.find(({ id }) => id === skill)?.id)
  const [typed, setTyped] = useState(open ?? '')
  const found = searchSkills(skills, typed)
  const chosen = found.find(({ id }) => id === typed.trim()) ?? (found.length === 1 ? found[0] : undefined)
  const start = () => {
    const key = chosen && draftKey(chosen.path, 'cards')
    showAllCards()
    // Once the dialog has gone and given focus back.
    if (key && !useDrafts.getState()[key]) setTimeout(() => startCardDraft(key))
  }
  return (
    <Dialog
      title={t('card.new')}
      submitLabel={t('card.write')}
      canSubmit={chosen !== undefined}
      onSubmit={start}
    >
      <TextField
        label={t('card.skill')}
        hint={chosen ? chosen.description : t('card.pickSkill')}
        suggestions={found.slice(0, SKILLS_SUGGESTED).map(({ id }) => id)}
        value={typed}
        onChange={setTyped}
      />
    </Dialog>
  )
}

export const openNewCard = () => openDialog(() => <NewCardDialog />)
