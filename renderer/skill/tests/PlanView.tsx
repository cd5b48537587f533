import { message } from '#shared/messages.ts'
import type { SkillDetail } from '#shared/model/skill.ts'
import type { TestPlan } from '#shared/model/testing.ts'
import { Notices } from '../../changes/PlanParts.tsx'
import { Loaded } from '../../components/layout.tsx'
import { Notice } from '../../components/Notice.tsx'
import { useToolName } from '../../data/library.ts'
import { useQuery } from '../../data/query.ts'
import { dotted, formatDollars } from '../../text/format.ts'
import { say, t } from '../../text/language.ts'
import { Verbatim } from './parts.tsx'

function Facts({ rows }: { rows: [string, string | false | null][] }) {
  return (
    <dl className="facts">
      {rows.flatMap(([name, value]) =>
        value ? [<dt key={name}>{name}</dt>, <dd key={`${name}:`}>{value}</dd>] : [],
      )}
    </dl>
  )
}

/** An input file can instruct an agent as well as a prompt can. */
function InputFile({ id, path }: { id: string; path: string }) {
  return (
    <div>
      <span className="path">{path}</span>
      <Loaded answer={useQuery('files.read', { id, path })}>
        {({ text }) =>
          text === null ? (
            <span className="hint">{t('files.notText')}</span>
          ) : (
            <Verbatim label={path} text={text} />
          )
        }
      </Loaded>
    </div>
  )
}

/** Nothing is folded, paged or cut: agreeing means having been shown all of it. */
export function UnseenCases({
  skill,
  unseen,
}: {
  skill: SkillDetail
  unseen: NonNullable<TestPlan['unseen']>
}) {
  const { cases, openAgent, isThirdParty, powers, code } = unseen
  const toolName = useToolName()
  return (
    <>
      {(openAgent || isThirdParty) && (
        <Notice tone="warning">
          {openAgent ? say(message('behavior.openAgent', { agent: toolName(openAgent) })) : t('tests.unseen')}
        </Notice>
      )}
      <Notices tone="warning" notices={powers} />
      <ul className="box divided unseen">
        {cases.map(
          ({
            id,
            source,
            prompt,
            files,
            expectedOutput,
            assertions,
            allowedTools,
            maxTurns,
            checks: { script, ...checks },
          }) => (
            <li key={id} className="stack tight">
              <div className="row">
                <b>{id}</b>
                <span className="path">{source}</span>
              </div>
              <Facts
                rows={[
                  [t('tests.prompt'), prompt],
                  [t('tab.files'), files.join('\n')],
                  [t('tests.expected'), expectedOutput],
                  [t('tests.assertions'), assertions.join('\n')],
                  [t('tests.allowedTools'), allowedTools?.join(', ') ?? null],
                  [t('tests.caseTurns'), maxTurns?.toString() ?? null],
                  [t('tests.check.script'), script?.command.join(' ') ?? null],
                  [t('tests.checks'), Object.keys(checks).length > 0 && JSON.stringify(checks)],
                ]}
              />
              {skill.files
                .filter(({ path }) => files.some((input) => path === input || path.startsWith(`${input}/`)))
                .map(({ path }) => (
                  <InputFile key={path} id={skill.id} path={path} />
                ))}
            </li>
          ),
        )}
        {code.map(({ path, text }, index) => (
          <li key={index} className="stack tight">
            <span className="path">{path}</span>
            {text !== null && <Verbatim label={path} text={text} />}
          </li>
        ))}
      </ul>
    </>
  )
}

export function PlanView({ plan }: { plan: TestPlan }) {
  const { model, judge, agent, agentModel, modelCalls, agentRuns, estimatedUsd, maxCostUsd, notices } = plan
  const toolName = useToolName()
  const free = modelCalls + agentRuns === 0
  const estimate =
    estimatedUsd === null ? t('tests.noEstimate') : t('tests.about', { usd: formatDollars(estimatedUsd) })
  return (
    <>
      <section className="box padded" aria-label={t('tests.plan')}>
        <Facts
          rows={[
            [t('tests.model'), model ?? (!agent && t('tests.noModel'))],
            [t('tests.judge'), judge],
            [t('tests.agent'), agent && dotted(toolName(agent), agentModel ?? t('tests.agentsOwn'))],
            [
              t('tests.work'),
              dotted(
                agentRuns > 0 && t('tests.agentRuns', { count: agentRuns }),
                modelCalls > 0 && t('tests.modelCalls', { count: modelCalls }),
              ),
            ],
            [t('tests.estimate'), free ? t('tests.free') : estimate],
            [t('tests.cap'), !free && formatDollars(maxCostUsd)],
          ]}
        />
      </section>
      <Notices notices={notices} />
    </>
  )
}
