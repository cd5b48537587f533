import type { TestAgent } from '#shared/model/testing.ts'
import { Choice } from '../../components/fields.tsx'
import { useTestAgents } from '../../data/library.ts'
import { t } from '../../text/language.ts'

interface Props {
  /** The agent that the user picked, or else the one that the plan names. */
  value: TestAgent | null | undefined
  onChange: (agent: TestAgent) => void
}

export function AgentChoice({ value, onChange }: Props) {
  return <Choice label={t('tests.agent')} value={value ?? ''} options={useTestAgents()} onChange={onChange} />
}
