import type { TestAgent } from '#shared/model/testing.ts'
import { Choice } from '../../components/fields.tsx'
import { useTestAgents } from '../../data/library.ts'
import { t } from '../../text/language.ts'

export function AgentChoice({ value, onChange }: { value: TestAgent; onChange: (agent: TestAgent) => void }) {
  const agents = useTestAgents()
  return <Choice label={t('tests.agent')} value={value} options={agents} onChange={onChange} />
}
