import type { SkillDetail } from '#shared/model/skill.ts'
import { isManaged } from '#shared/model/skill.ts'
import type { SkillTarget } from '#shared/model/targets.ts'
import { previewChange, runChange } from '../../changes/change.tsx'
import { Button } from '../../components/Button.tsx'
import { Badge, Path, Section } from '../../components/layout.tsx'
import { Notice } from '../../components/Notice.tsx'
import { Switch } from '../../components/Switch.tsx'
import { useToolName } from '../../data/library.ts'
import { folderName, formatList, targetName } from '../../text/format.ts'
import { t } from '../../text/language.ts'
import { targetKey, whereIs } from '../../tools/target.ts'

const LIMITS = {
  off: 'list.offInSettings',
  unloadable: 'list.cannotLoad',
  'typed-only': 'list.whenTyped',
} as const

function TargetSwitch({ skill: { id, manualOnly }, target }: { skill: SkillDetail; target: SkillTarget }) {
  const { entry, through, limit: state } = target
  const name = targetName(target.toolName, target.project)
  const isOn = state !== 'off' && (entry ?? through) !== null
  const isOurLink = entry && entry !== 'unmanaged' && entry !== 'in-place' && !through
  const input = (to: 'on' | 'off' | 'reset') => ({ ...whereIs(target), ids: [id], to })
  return (
    <li className="row">
      <Switch
        on={isOn}
        label={name}
        onClick={() =>
          // Only our own link is sure to go. For anything else the plan says first what can be done.
          (isOn && !isOurLink ? previewChange : runChange)('targets.switch', input(isOn ? 'off' : 'on'))
        }
      />
      <span className="clip">{name}</span>
      <span className="row hint grow">
        {state ? t(LIMITS[state]) : entry && t(`entry.${entry}`)}
        {!state && !entry && through && (
          <>
            {t('reach.through')} <Path path={through} />
          </>
        )}
      </span>
      {state === 'typed-only' && !manualOnly && (
        <Button look="link" onClick={() => runChange('targets.switch', input('on'))}>
          {t('reach.listAgain')}
        </Button>
      )}
      {target.isSwitched && (
        <Button look="link" onClick={() => previewChange('targets.switch', input('reset'))}>
          {t('reach.reset')}
        </Button>
      )}
    </li>
  )
}

/** Which tools have this skill. */
export function Reach({ skill }: { skill: SkillDetail }) {
  const targets = skill.targets ?? []
  const toolName = useToolName()
  // A skill outside the library can be switched only in the tools that have it.
  const having = targets.filter(({ hasIt }) => hasIt)
  const switchable = isManaged(skill.kind)
    ? targets
    : having.filter(
        ({ tool, project }) => !project || !having.some((each) => each.tool === tool && !each.project),
      )
  const cost = t('reach.cost', { listing: skill.listingTokens, body: skill.bodyTokens })
  return (
    <Section title={t('column.tools')} hint={skill.manualOnly ? `${cost} ${t('reach.manual')}` : cost}>
      {skill.project && (
        <Notice
          action={
            <Button onClick={() => runChange('skills.promote', { ids: [skill.id] })}>
              {t('skill.promote')}
            </Button>
          }
        >
          {t('reach.project', { project: folderName(skill.project) })}
        </Notice>
      )}
      <ul className="box divided">
        {switchable.map((target) => (
          <TargetSwitch key={targetKey(target)} skill={skill} target={target} />
        ))}
        {!isManaged(skill.kind) &&
          skill.places.map(({ path, tools, how }) => (
            <li key={path} className="row">
              <span className="grow">
                <Path path={path} />
                <span className="hint">{formatList(tools.map(toolName))}</span>
              </span>
              <Badge>{t(`place.${how}`)}</Badge>
            </li>
          ))}
      </ul>
    </Section>
  )
}
