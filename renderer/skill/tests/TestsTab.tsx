import './tests.css'
import { Play, WandSparkles } from 'lucide-react'
import type { SkillDetail } from '#shared/model/skill.ts'
import type { TestCases, TestRun } from '#shared/model/testing.ts'
import { Notices } from '../../changes/PlanParts.tsx'
import { Button } from '../../components/Button.tsx'
import { Loaded, Section } from '../../components/layout.tsx'
import { useQuery } from '../../data/query.ts'
import { t } from '../../text/language.ts'
import { isEditable } from '../ReadOnlyNotice.tsx'
import { useActivity, type Layer } from './activity.ts'
import { askToDraft } from './DraftDialogs.tsx'
import { useDrafted } from './drafted.ts'
import { LintSection } from './Lint.tsx'
import { askToRun } from './RunDialog.tsx'
import { PastRuns, RunView } from './RunView.tsx'
import { SetUp } from './SetUp.tsx'
import { Status } from './Status.tsx'
import { Trend } from './Trend.tsx'

const LAYERS: Layer[] = ['trigger', 'behavior', 'benchmark']

interface LayerProps {
  skill: SkillDetail
  layer: Layer
  cases: TestCases
  runs: TestRun[]
}

function LayerSection({ skill, layer, cases, runs }: LayerProps) {
  const { running } = useActivity(skill.id)
  const iteration = useQuery('history.list', { id: skill.id }).data?.at(-1)?.iteration
  const count = (layer === 'trigger' ? cases.trigger : cases.behavior).length
  const latest = runs.find((run) => run.layer === layer)
  return (
    <Section
      title={t(`tests.layer.${layer}`)}
      hint={t(`tests.hint.${layer}`)}
      actions={
        <Button
          icon={Play}
          disabled={count === 0 || running !== undefined}
          onClick={() => askToRun(skill, layer)}
        >
          {t('tests.run')}…
        </Button>
      }
    >
      {(count === 0 || !latest) && (
        <p className="box padded muted">
          {count === 0 ? t(`tests.empty.${layer}`) : t('tests.notRun', { count })}
        </p>
      )}
      {latest && <RunView run={latest} outdated={(latest.iteration ?? Infinity) < (iteration ?? 0)} />}
      {layer === 'benchmark' && <Trend runs={runs.filter((run) => run.layer === 'benchmark')} />}
    </Section>
  )
}

export function TestsTab({ skill }: { skill: SkillDetail }) {
  const { id } = skill
  const { running } = useActivity(id)
  const drafted = useDrafted(skill)
  const found = useQuery('tests.cases', { target: id })
  const history = useQuery('tests.history', { target: id })
  return (
    <>
      <div className="tests-bar">
        <div className="row">
          <p className="hint grow">{t('tests.intro')}</p>
          {isEditable(skill) && (
            <Button
              icon={WandSparkles}
              disabled={Boolean(running ?? drafted)}
              onClick={() => askToDraft(skill)}
            >
              {t('tests.draft')}…
            </Button>
          )}
          <Button
            look="primary"
            icon={Play}
            disabled={running !== undefined}
            onClick={() => askToRun(skill, 'all')}
          >
            {t('tests.runAll')}…
          </Button>
        </div>
        <Status skill={skill} />
      </div>
      <div className="scroll padded stack loose tests">
        <LintSection skill={skill} />
        <Loaded answer={found}>
          {(cases) => (
            <Loaded answer={history}>
              {(runs) => (
                <>
                  <Notices tone="danger" notices={cases.problems} />
                  <Notices tone="warning" notices={cases.notices} />
                  {LAYERS.map((layer) => (
                    <LayerSection key={layer} skill={skill} layer={layer} cases={cases} runs={runs} />
                  ))}
                  <PastRuns runs={runs} />
                  <SetUp />
                </>
              )}
            </Loaded>
          )}
        </Loaded>
      </div>
    </>
  )
}
