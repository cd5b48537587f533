import { PreviewButton } from '../changes/PreviewButton.tsx'
import { Setting } from '../components/layout.tsx'
import { useHasSkill } from '../data/library.ts'
import { t } from '../text/language.ts'

/** Offers the bundled `dev-lessons` skill, until the library has it. */
export function TeachAgents() {
  if (useHasSkill('dev-lessons')) return null
  return (
    <section className="box divided" aria-label={t('notes.teach')}>
      <Setting title={t('notes.teach')} hint={t('notes.teachHint')}>
        <PreviewButton label={t('common.add')} command="lessons.addSkill" input={{}} />
      </Setting>
    </section>
  )
}
