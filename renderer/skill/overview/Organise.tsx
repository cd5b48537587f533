import { Plus, X } from 'lucide-react'
import { useId, useState } from 'react'
import type { CommandInput } from '#shared/commands/index.ts'
import { CATEGORIES, type SkillDetail } from '#shared/model/skill.ts'
import { runChange } from '../../changes/change.tsx'
import { Button } from '../../components/Button.tsx'
import { Select, Suggestions } from '../../components/fields.tsx'
import { Section } from '../../components/layout.tsx'
import { showMenu } from '../../components/menu.ts'
import { attempt } from '../../components/toasts.ts'
import { draftKey, keepDraft, useDrafts } from '../../data/drafts.ts'
import { useSkills } from '../../data/library.ts'
import { showPreset } from '../../data/navigation.ts'
import { askForCategory, useSkillActions } from '../../library/skill-actions.ts'
import { usePresentValues } from '../../library/use-facets.ts'
import { categoryName } from '../../text/format.ts'
import { t } from '../../text/language.ts'

interface Props {
  skill: SkillDetail
}

const annotate = ({ id }: SkillDetail, changes: Omit<CommandInput<'skills.annotate'>, 'ids'>) =>
  runChange('skills.annotate', { ids: [id], ...changes })

function Tags({ skill }: Props) {
  const listId = useId()
  const known = usePresentValues('tag', useSkills())
  const [text, setText] = useState('')
  const add = async () => {
    setText('')
    if (text.trim()) await annotate(skill, { addTags: [text.trim()] })
  }
  return (
    <div className="row wrap">
      {skill.tags.map((tag) => (
        <span key={tag} className="chip">
          {tag}
          <Button
            look="quiet"
            icon={X}
            label={t('skill.removeTag', { tag })}
            onClick={() => annotate(skill, { removeTags: [tag] })}
          />
        </span>
      ))}
      <input
        className="tag-input"
        list={listId}
        aria-label={t('skill.addTag')}
        placeholder={t('skill.addTag')}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onBlur={() => void attempt(add)}
        onKeyDown={(event) => event.key === 'Enter' && !event.nativeEvent.isComposing && void attempt(add)}
      />
      <Suggestions id={listId} values={known} />
    </div>
  )
}

function Note({ skill }: Props) {
  const key = draftKey(skill.path, 'note')
  const draft = useDrafts((drafts) => drafts[key])
  const save = async () => {
    if (!draft) return
    const saved =
      draft.text === skill.note || (await annotate(skill, { note: draft.text, noteBase: draft.base ?? '' }))
    if (saved && useDrafts.getState()[key] === draft) keepDraft(key, null)
  }
  return (
    <textarea
      aria-label={t('skill.note')}
      placeholder={t('skill.noteHint')}
      value={draft?.text ?? skill.note}
      onChange={(event) => keepDraft(key, { base: draft?.base ?? skill.note, text: event.target.value })}
      onBlur={() => void attempt(save)}
    />
  )
}

function Category({ skill }: Props) {
  const automatic = skill.categoryOverridden
    ? t('skill.automatic')
    : `${categoryName(skill.category)} (${t('skill.automatic')})`
  const choices = new Set<string>([...CATEGORIES, skill.category])
  return (
    <div className="row">
      <Select
        label={t('facet.category')}
        value={skill.categoryOverridden ? skill.category : ''}
        options={[
          { value: '', label: automatic },
          ...[...choices].map((value) => ({ value, label: categoryName(value) })),
        ]}
        onChange={(category) => void attempt(() => annotate(skill, { category: category || null }))}
      />
      <Button look="link" onClick={() => askForCategory([skill.id])}>
        {t('skill.ownCategory')}
      </Button>
    </div>
  )
}

export function Organise({ skill }: Props) {
  const { presets } = useSkillActions()([skill])
  return (
    <Section title={t('skill.organise')}>
      <dl className="facts">
        {presets.length > 0 && (
          <>
            <dt>{t('action.presets')}</dt>
            <dd className="row wrap">
              {skill.presets.map((name) => (
                <Button key={name} className="shrinks" onClick={() => showPreset(name)}>
                  <span className="clip">{name}</span>
                </Button>
              ))}
              <Button look="quiet" icon={Plus} onClick={(event) => showMenu(event, presets)}>
                {t('common.add')}
              </Button>
            </dd>
          </>
        )}
        <dt>{t('facet.category')}</dt>
        <dd>
          <Category skill={skill} />
        </dd>
        <dt>{t('skill.tags')}</dt>
        <dd>
          <Tags skill={skill} />
        </dd>
        <dt>{t('skill.note')}</dt>
        <dd>
          <Note skill={skill} />
        </dd>
      </dl>
    </Section>
  )
}
