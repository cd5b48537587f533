import './tools.css'
import { FolderPlus, Plus } from 'lucide-react'
import type { ProjectInfo, TargetStatus } from '#shared/model/targets.ts'
import { previewChange, runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Badge, Loaded, Path, ScreenHeader, Section } from '../components/layout.tsx'
import { MoreButton } from '../components/MoreButton.tsx'
import { Connections } from '../connections/Connections.tsx'
import { useProjects, useSkills, useTools } from '../data/library.ts'
import { useQuery } from '../data/query.ts'
import { bestOf, FittingSkills } from '../fit/FittingSkills.tsx'
import { useFit } from '../fit/use-fit.ts'
import { useAdopt } from '../library/skill-actions.ts'
import { shortenPath, t } from '../text/language.ts'
import { chooseProject, openApply } from './ApplyDialog.tsx'
import { openCustomTool } from './CustomToolDialog.tsx'
import { Doctor } from './Doctor.tsx'
import { targetKey } from './target.ts'
import { TargetCard } from './TargetCard.tsx'

async function addProject(): Promise<void> {
  const path = await chooseProject()
  if (path) await runChange('projects.add', { path })
}

function Targets({
  targets,
  project,
  empty,
}: {
  targets: TargetStatus[]
  project: string | null
  empty: string
}) {
  const here = targets.filter((target) => target.project === project)
  return here.length === 0 ? (
    <p className="box padded muted">{empty}</p>
  ) : (
    here.map((target) => <TargetCard key={targetKey(target)} target={target} />)
  )
}

function Project({
  project: { path, name, missing },
  targets,
}: {
  project: ProjectInfo
  targets: TargetStatus[]
}) {
  const adopt = useAdopt()
  const found = useSkills().filter(({ kind, project }) => kind === 'found' && project === path).length
  const fit = useFit().projects.find((each) => each.path === path)
  const isPinned = targets.some(
    ({ project, entries }) => project === path && entries.some(({ state }) => state.startsWith('pinned')),
  )
  const pins = [
    { label: t('project.pin'), run: () => previewChange('projects.pin', { path }) },
    {
      label: t('project.install'),
      run: () => previewChange('projects.install', { path }, { submitLabel: t('discover.install') }),
    },
    isPinned && { label: t('project.unpin'), run: () => previewChange('projects.unpin', { path }) },
  ]
  return (
    <Section
      title={t('project.title', { name })}
      hint={shortenPath(path)}
      actions={
        <>
          {missing && <Badge tone="danger">{t('state.missing')}</Badge>}
          {found > 0 && (
            <Button look="quiet" onClick={() => adopt({ project: path })}>
              {t('adopt.count', { count: found })}
            </Button>
          )}
          <Button look="quiet" onClick={() => previewChange('projects.remove', { path })}>
            {t('common.remove')}
          </Button>
          {!missing && <Button onClick={() => openApply({ project: path })}>{t('apply.title')}…</Button>}
          {!missing && <MoreButton groups={[pins]} />}
        </>
      }
    >
      <Targets targets={targets} project={path} empty={t('project.empty')} />
      <FittingSkills project={fit} />
    </Section>
  )
}

/** Folders that agents have worked in, and that have no skills of their own yet. */
function OtherProjects({ known }: { known: ProjectInfo[] }) {
  return useFit()
    .projects.filter(
      (project) => bestOf(project).length > 0 && !known.some(({ path }) => path === project.path),
    )
    .map((project) => (
      <Section
        key={project.path}
        title={t('project.title', { name: project.name })}
        hint={shortenPath(project.path)}
      >
        <FittingSkills project={project} />
      </Section>
    ))
}

function CustomTools() {
  const custom = useTools().filter((tool) => tool.custom)
  if (custom.length === 0) return null
  return (
    <Section title={t('tool.custom')}>
      <ul className="box divided">
        {custom.map(({ id, name, globalDir, projectDir }) => (
          <li key={id} className="row">
            <b className="grow">{name}</b>
            {globalDir && <Path path={globalDir} />}
            {projectDir && <Path path={projectDir} />}
            <Button look="quiet" onClick={() => previewChange('tools.remove', { id })}>
              {t('common.remove')}
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  )
}

export function ToolsScreen() {
  const projects = useProjects()
  return (
    <>
      <ScreenHeader
        title={t('action.tools')}
        hint={t('tool.hint')}
        actions={
          <>
            <Button icon={Plus} onClick={openCustomTool}>
              {t('tool.add')}
            </Button>
            <Button icon={FolderPlus} onClick={addProject}>
              {t('project.add')}
            </Button>
          </>
        }
      />
      <Loaded answer={useQuery('targets.status', {})}>
        {(targets) => (
          <div className="scroll page stack loose">
            <Doctor />
            <Connections />
            <Section title={t('tool.global')}>
              <Targets targets={targets} project={null} empty={t('tool.empty')} />
            </Section>
            {projects.map((project) => (
              <Project key={project.path} project={project} targets={targets} />
            ))}
            <OtherProjects known={projects} />
            <CustomTools />
          </div>
        )}
      </Loaded>
    </>
  )
}
