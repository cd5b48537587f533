import { signedLines } from '#shared/hunks.ts'
import type { ProposalItem } from '#shared/model/app.ts'
import { DiffLines } from '../components/Diff.tsx'
import { Checkbox, toggled } from '../components/fields.tsx'
import { t } from '../text/language.ts'

interface Props {
  hunks: ProposalItem['hunks']
  /** The keys of the ticked hunks. */
  ticked: string[]
  onChange: (ticked: string[]) => void
}

export function Hunks({ hunks, ticked, onChange }: Props) {
  return hunks.map((hunk, index) => (
    <figure key={hunk.key} className="diff">
      <figcaption>
        <Checkbox
          label={t('proposal.hunk', { number: index + 1, total: hunks.length, line: hunk.start + 1 })}
          checked={ticked.includes(hunk.key)}
          onChange={(on) => onChange(toggled(ticked, hunk.key, on))}
        />
      </figcaption>
      <DiffLines lines={signedLines(hunk)} />
    </figure>
  ))
}
