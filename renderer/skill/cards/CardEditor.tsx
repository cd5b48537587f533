import { useEffect, useRef, type ReactNode } from 'react'
import type { Draft } from '#shared/ipc.ts'
import type { Card, CardContent } from '#shared/model/skill.ts'
import { runChange } from '../../changes/change.tsx'
import { Button } from '../../components/Button.tsx'
import { Markdown } from '../../components/Markdown.tsx'
import { Notice } from '../../components/Notice.tsx'
import { keepDraft } from '../../data/drafts.ts'
import { t } from '../../text/language.ts'
import { discardDraft } from '../editing/discard.ts'
import { CARD_PARTS, CardFields, EMPTY_CARD, isComplete, NEEDED_PARTS } from './CardFields.tsx'

type Part = keyof CardContent

const pick = (card: CardContent, parts: readonly Part[]) =>
  Object.fromEntries(parts.map((part) => [part, card[part]]))
const parse = (json: string | null): CardContent => ({
  ...EMPTY_CARD,
  ...(JSON.parse(json ?? '{}') as Partial<CardContent>),
})

export function startCardDraft(key: string, card?: Card): void {
  const text = JSON.stringify(pick(card ?? EMPTY_CARD, CARD_PARTS))
  keepDraft(key, { base: text, text })
}

interface Props {
  skill: string
  draftKey: string
  draft: Draft
  /** The card as it is on disk now. Without one, saving adds a card. */
  saved?: Card
  /** Says whose card it is, where that is not plain. */
  heading?: ReactNode
}

export function CardEditor({ skill, draftKey, draft, saved, heading }: Props) {
  const card = parse(draft.text)
  const base = parse(draft.base)
  const edited = CARD_PARTS.filter((part) => card[part] !== base[part])
  const changedElsewhere = saved ? edited.filter((part) => saved[part] !== base[part]) : []
  // A card written by hand may lack sections, and editing it does not ask for them.
  const ready = saved
    ? edited.length > 0 && NEEDED_PARTS.every((part) => card[part].trim() !== '' || !edited.includes(part))
    : isComplete(card)

  const canSave = ready && changedElsewhere.length === 0

  const form = useRef<HTMLElement>(null)
  const saveButton = useRef<HTMLButtonElement>(null)
  const untouched = useRef(edited.length === 0)
  useEffect(() => {
    if (!untouched.current) return
    form.current?.scrollIntoView({ block: 'nearest' })
    form.current?.querySelector('input')?.focus()
  }, [])

  const save = async () => {
    const plan = saved
      ? await runChange('cards.edit', {
          id: skill,
          slug: saved.slug,
          card: pick(card, edited),
          base: pick(base, edited),
        })
      : await runChange('cards.add', { id: skill, card })
    if (plan) keepDraft(draftKey, null)
  }

  const merge = (current: Card) => {
    const both = Object.fromEntries(
      changedElsewhere.map((part) => [
        part,
        `${current[part]}${part === 'title' ? ' / ' : '\n\n'}${card[part]}`,
      ]),
    )
    const onDisk = pick(current, CARD_PARTS)
    keepDraft(draftKey, {
      base: JSON.stringify(onDisk),
      text: JSON.stringify({ ...onDisk, ...pick(card, edited), ...both }),
    })
  }

  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- The keys come from its fields.
    <section
      ref={form}
      className="card editing stack"
      aria-label={saved?.title ?? t('card.new')}
      onKeyDown={({ key, metaKey, ctrlKey }) => {
        if (key === 'Enter' && (metaKey || ctrlKey)) saveButton.current?.click()
      }}
    >
      {heading}
      {/* Loads the Markdown reader now, so that the saved card shows whole at once. */}
      <div hidden>
        <Markdown text="" />
      </div>
      <CardFields
        card={card}
        onChange={(changed) => keepDraft(draftKey, { ...draft, text: JSON.stringify(changed) })}
      />
      {saved && changedElsewhere.length > 0 && (
        <Notice tone="warning" action={<Button onClick={() => merge(saved)}>{t('merge.submit')}</Button>}>
          {t('card.overtaken')}
        </Notice>
      )}
      <div className="row">
        <span className="hint grow">{!saved && !ready && t('card.needs')}</span>
        {edited.length > 0 ? (
          <Button onClick={() => discardDraft(draftKey)}>{t('common.discard')}</Button>
        ) : (
          <Button onClick={() => keepDraft(draftKey, null)}>{t('common.cancel')}</Button>
        )}
        <Button look="primary" disabled={!canSave} onClick={save} ref={saveButton}>
          {t('common.save')}
        </Button>
      </div>
    </section>
  )
}
