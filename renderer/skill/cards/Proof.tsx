import type { ReactNode } from 'react'
import type { CardProof } from '#shared/model/lessons.ts'
import { proofCounts, proofVerdict } from '#shared/proof-words.ts'
import { Notice } from '../../components/Notice.tsx'
import { say } from '../../text/language.ts'

/** How often a card's problem came up. `remedies` are offered if the card is not helping. */
export function Proof({ proof, remedies }: { proof: CardProof | null; remedies: ReactNode }) {
  const [counts, verdict] = [proofCounts(proof), proofVerdict(proof)].map((sentences) =>
    sentences.map((each) => say(each)).join(' '),
  )
  if (proof?.verdict !== 'not-helping') return <p className="hint">{`${counts} ${verdict}`}</p>
  return (
    <Notice tone="warning">
      <div className="stack tight">
        <b>{verdict}</b>
        <span>{counts}</span>
        {remedies && <div className="row">{remedies}</div>}
      </div>
    </Notice>
  )
}
