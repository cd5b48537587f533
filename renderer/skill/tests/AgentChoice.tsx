import { TEST_AGENTS, type TestAgent } from '#shared/model/testing.ts'
import { Choice } from '../../components/fields.tsx'
import { useToolName } from '../../data/library.ts'
import { t } from '../../text/language.ts'

export function AgentChoice({ value, onChange }: { value: TestAgent; onChange: (agent: TestAgent) => void }) {
  const toolName = useToolName()
  return (
    <Choice
      label={t('tests.agent')}
      value={value}
      options={TEST_AGENTS.map((agent) => ({ value: agent, label: toolName(agent) }))}
      onChange={onChange}
    />
  )
}
