import './graph.css'
import { isDependency, otherEnd, type EvidencedEdge } from '#shared/model/graph.ts'
import { points } from '#shared/score.ts'
import { Badge } from '../components/layout.tsx'
import { PagedBox } from '../components/Paged.tsx'
import { SkillLink } from '../components/SkillLink.tsx'
import { t } from '../text/language.ts'

const roleOf = ({ kind, from }: EvidencedEdge, id: string): string =>
  isDependency(kind) ? t(`graph.${from === id ? 'out' : 'in'}.${kind}`) : t(`graph.kind.${kind}`)

function Grounds({ edge }: { edge: EvidencedEdge }) {
  if (edge.kind === 'competes') return t('graph.alike', { percent: points(edge.similarity) })
  if (edge.kind === 'together') return t('graph.conversations', { count: edge.conversations })
  return (
    <>
      <span className="path">{`${edge.from}/${edge.quote.path}:${edge.quote.line}`}</span> {edge.quote.text}
    </>
  )
}

interface Props {
  id: string
  edges: EvidencedEdge[]
  size: number
  onOpen?: (other: string) => void
}

/** Each of a skill's edges, with the line or the count behind it. */
export function Evidence({ id, edges, size, onOpen }: Props) {
  return (
    <PagedBox items={edges} size={size}>
      {(edge, index) => (
        <div key={index} className="graph-evidence">
          <div className="row">
            <Badge tone={edge.kind === 'calls' || edge.kind === 'declared' ? 'accent' : undefined}>
              {roleOf(edge, id)}
            </Badge>
            <SkillLink id={otherEnd(edge, id)} onOpen={onOpen} />
          </div>
          <p className="hint">
            <Grounds edge={edge} />
          </p>
        </div>
      )}
    </PagedBox>
  )
}
