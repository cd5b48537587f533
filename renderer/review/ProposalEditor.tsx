import './review.css'
import { Editor } from '../components/Editor.tsx'

export function ProposalEditor(props: { path: string; text: string; onChange: (text: string) => void }) {
  return (
    <div className="box proposal-editor">
      <Editor readOnly={false} {...props} />
    </div>
  )
}
