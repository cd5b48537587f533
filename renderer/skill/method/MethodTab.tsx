import { Inbox, Pencil } from 'lucide-react'
import { useDeferredValue, useMemo, useState } from 'react'
import type { SkillDetail } from '#shared/model/skill.ts'
import { findPrinciples } from '#shared/principles.ts'
import { previewChange, runChange, saveChange } from '../../changes/change.tsx'
import { Button } from '../../components/Button.tsx'
import { Loaded } from '../../components/layout.tsx'
import { Markdown } from '../../components/Markdown.tsx'
import { Notice } from '../../components/Notice.tsx'
import { Scrollable } from '../../components/Scrollable.tsx'
import { isOverCap } from '../../data/call.ts'
import { draftKey } from '../../data/drafts.ts'
import { showSkillTab, useNavigation } from '../../data/navigation.ts'
import { useQuery } from '../../data/query.ts'
import { askToCheck } from '../../review/CheckDialog.tsx'
import { OutsideEditButtons } from '../../review/decisions.tsx'
import { t } from '../../text/language.ts'
import { DraftEditor } from '../editing/DraftEditor.tsx'
import { useFileDraft, type FileDraft } from '../editing/use-file-draft.tsx'
import { isEditable, ReadOnlyNotice } from '../ReadOnlyNotice.tsx'
import { LintStrip } from '../tests/Lint.tsx'
import { LockedZone } from '../Zone.tsx'
import { offerToShorten } from './CapDialog.tsx'

interface MethodEditorProps {
  skill: SkillDetail
  draft: FileDraft
  takesFocus: boolean
  onDone: () => void
}

function MethodEditor({ skill, draft, takesFocus, onDone }: MethodEditorProps) {
  const typed = useDeferredValue(draft.text)
  const principles = useMemo(() => findPrinciples(typed).length, [typed])
  const guarded = skill.protection !== 'mutable'

  const revise = (text: string, base: string | null) => {
    const input = { id: skill.id, text, base: base ?? undefined }
    return guarded
      ? previewChange('zones.revise', input, { reason: 'required' })
      : saveChange('zones.revise', input)
  }
  const propose = (text: string, base: string | null) =>
    previewChange(
      'proposals.add',
      { id: skill.id, text, base: base ?? undefined },
      { submitLabel: t('method.propose'), reason: 'required' },
    )
  const finish = async (write: typeof revise) => {
    try {
      if (await draft.save(write)) onDone()
    } catch (error) {
      if (!isOverCap(error)) throw error
      offerToShorten({ skill: skill.id, refusal: error.message, text: draft.text, onEdit: draft.edit })
    }
  }
  const save = () => finish(revise)
  const leave = () => {
    draft.discard()
    onDone()
  }

  return (
    <>
      <div className="zone-bar">
        <LockedZone skill={skill} principles={principles}>
          <Button onClick={leave}>{draft.dirty ? t('common.discard') : t('common.cancel')}</Button>
          <Button
            disabled={!draft.dirty}
            onClick={() => askToCheck(skill.id, { kind: 'revision', text: draft.text })}
          >
            {t('check.submit')}…
          </Button>
          {/* A proposal has no base to merge from, so an outdated edit would take back the newer change. */}
          <Button
            look="quiet"
            icon={Inbox}
            label={t('method.propose')}
            disabled={!draft.dirty || draft.outdated}
            onClick={() => finish(propose)}
          />
          <Button look="primary" disabled={!draft.dirty} onClick={save}>
            {guarded ? t('method.review') : t('common.save')}
          </Button>
        </LockedZone>
      </div>
      <DraftEditor draft={draft} onSave={save} takesFocus={takesFocus} />
    </>
  )
}

function Method({ skill, onDisk }: { skill: SkillDetail; onDisk: string | null }) {
  const draft = useFileDraft(draftKey(skill.path, 'method'), skill.entryFile, onDisk)
  // A resumed draft leaves focus alone: the arrow keys may only be passing through this tab.
  const [editing, setEditing] = useState<'asked' | 'resumed' | false>(draft.dirty && 'resumed')
  const protect = skill.protection === 'mutable'
  const sentToLine = useNavigation(({ place }) => place !== null) && isEditable(skill) && onDisk !== null
  const done = () => {
    setEditing(false)
    if (sentToLine) showSkillTab('method')
  }
  if (editing || sentToLine || draft.dirty)
    return <MethodEditor skill={skill} draft={draft} takesFocus={editing === 'asked'} onDone={done} />
  return (
    <>
      <div className="zone-bar stack tight">
        <LockedZone skill={skill}>
          {isEditable(skill) && (
            <Button look="quiet" onClick={() => runChange('zones.protect', { id: skill.id, protect })}>
              {protect ? t('method.protect') : t('method.unprotect')}
            </Button>
          )}
          {isEditable(skill) && onDisk !== null && (
            <Button icon={Pencil} onClick={() => setEditing('asked')}>
              {t('common.edit')}
            </Button>
          )}
        </LockedZone>
        <ReadOnlyNotice skill={skill} />
        {skill.protection === 'changed' && (
          <Notice tone="warning" action={<OutsideEditButtons id={skill.id} />}>
            {t('review.changed')}
          </Notice>
        )}
      </div>
      <Scrollable className="scroll padded" label={t('zone.core')}>
        <Markdown text={skill.body} />
      </Scrollable>
    </>
  )
}

function MethodOnDisk({ skill }: { skill: SkillDetail }) {
  const file = useQuery('files.read', { id: skill.id, path: skill.entryFile })
  return (
    <Loaded answer={file}>
      {({ text }) => (
        <>
          <Method skill={skill} onDisk={text} />
          <LintStrip skill={skill} />
        </>
      )}
    </Loaded>
  )
}

export function MethodTab({ skill }: { skill: SkillDetail }) {
  return skill.missing ? <Method skill={skill} onDisk={null} /> : <MethodOnDisk skill={skill} />
}
