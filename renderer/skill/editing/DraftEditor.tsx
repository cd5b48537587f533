import { Editor } from '../../components/Editor.tsx'
import { attempt } from '../../components/toasts.ts'
import { useNavigation } from '../../data/navigation.ts'
import type { FileDraft } from './use-file-draft.tsx'

interface Props {
  draft: FileDraft
  /** Without it, the text is read-only. */
  onSave?: () => Promise<unknown>
  takesFocus?: boolean
}

export function DraftEditor({ draft, onSave, takesFocus }: Props) {
  const place = useNavigation((navigation) => navigation.place)
  return (
    <Editor
      path={draft.path}
      text={draft.text}
      readOnly={!onSave}
      takesFocus={takesFocus}
      goTo={place?.path === draft.path ? place : undefined}
      onChange={draft.edit}
      onSave={() => draft.dirty && onSave && void attempt(onSave)}
    />
  )
}
