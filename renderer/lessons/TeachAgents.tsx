import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Setting } from '../components/layout.tsx'
import { useSkills } from '../data/library.ts'
import { t } from '../text/language.ts'

/** Offers the bundled `dev-lessons` skill, until the library has it. */
export function TeachAgents() {
  const add = t('common.add')
  if (useSkills().some(({ id }) => id === 'dev-lessons')) return null
  return (
    <section className="box divided" aria-label={t('notes.teach')}>
      <Setting title={t('notes.teach')} hint={t('notes.teachHint')}>
        <Button onClick={() => previewChange('lessons.addSkill', {}, { submitLabel: add })}>{add}…</Button>
      </Setting>
    </section>
  )
}
