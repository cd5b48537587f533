import type { Connection } from '#shared/model/agents.ts'
import { Loaded } from '../components/layout.tsx'
import { useQuery } from '../data/query.ts'
import { t } from '../text/language.ts'

/** The exact text that a tool's agent gets when a conversation starts. */
export function Briefing({ connection: { tool, toolName, state } }: { connection: Connection }) {
  return (
    <Loaded answer={useQuery('agents.top', { tool })}>
      {({ text, alreadyShown }) => (
        <>
          <p className="hint">
            {text ? t(state === 'off' ? 'told.hintOff' : 'told.hint') : t('told.nothing')}
          </p>
          {text && <textarea readOnly className="briefing" aria-label={t('told.title')} value={text} />}
          {alreadyShown.length > 0 && (
            <p className="hint">{t('told.already', { count: alreadyShown.length, tool: toolName })}</p>
          )}
        </>
      )}
    </Loaded>
  )
}
