import { Plus, X } from 'lucide-react'
import { useMemo } from 'react'
import type { Preset, TargetStatus } from '#shared/model/targets.ts'
import { previewChange, runChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { CostMeter } from '../components/CostMeter.tsx'
import { Badge, Loaded, Path, Section } from '../components/layout.tsx'
import { MoreButton } from '../components/MoreButton.tsx'
import { askForText } from '../components/PromptDialog.tsx'
import { ScoreBar } from '../components/ScoreBar.tsx'
import { SkillLink } from '../components/SkillLink.tsx'
import { VirtualList } from '../components/VirtualList.tsx'
import { useSkills, useTargets } from '../data/library.ts'
import { showPreset } from '../data/navigation.ts'
import { useQuery } from '../data/query.ts'
import { openExport } from '../export/ExportDialog.tsx'
import { dotted, targetName } from '../text/format.ts'
import { t } from '../text/language.ts'
import { openApply } from '../tools/ApplyDialog.tsx'
import { ApplyAgain } from '../tools/ApplyAgain.tsx'
import { targetKey } from '../tools/target.ts'
import { openAddMembers, openTopSettings } from './EditDialogs.tsx'

function Members({ preset }: { preset: Preset }) {
  const skills = useSkills()
  const byId = useMemo(() => new Map(skills.map((skill) => [skill.id, skill])), [skills])
  const listed = new Set(preset.listed)
  const hidden = new Set(
    useTargets()
      .filter(({ presets }) => presets.includes(preset.name))
      .flatMap(({ list }) => list.skills['typed-only']),
  )
  // After a tidy most members can be hidden, and the few that are listed would be lost among them.
  const members = preset.members.toSorted((a, b) => Number(hidden.has(a.id)) - Number(hidden.has(b.id)))
  if (preset.members.length === 0) return <p className="box padded muted">{t('preset.noMembers')}</p>
  return (
    <VirtualList label={t('picker.skills')} items={members} rows={12}>
      {({ id, why }) => {
        const skill = byId.get(id)
        return (
          <>
            <SkillLink id={id} />
            <span className="muted clip grow">{skill?.description}</span>
            {why !== 'listed' && why !== 'top' && <Badge>{t(`why.${why}`)}</Badge>}
            {hidden.has(id) && <Badge>{t('preset.hiddenMember')}</Badge>}
            {skill?.kind === 'found' && <Badge>{t('picker.willAdopt')}</Badge>}
            {skill && <ScoreBar signals={skill.signals} />}
            <span className="member-action">
              {listed.has(id) && (
                <Button
                  look="quiet"
                  icon={X}
                  label={t('preset.removeMember', { skill: id })}
                  onClick={() => runChange('presets.edit', { name: preset.name, remove: [id] })}
                />
              )}
            </span>
          </>
        )
      }}
    </VirtualList>
  )
}

function AppliedTo({ targets }: { targets: TargetStatus[] }) {
  if (targets.length === 0) return <p className="box padded muted">{t('preset.notApplied')}</p>
  return (
    <ul className="box divided">
      {targets.map((target) => (
        <li key={targetKey(target)} className="row">
          <div className="grow">
            <b>{targetName(target.toolName, target.project)}</b>
            <Path path={target.dir} />
          </div>
          <ApplyAgain target={target} />
          <CostMeter cost={target.cost} list={target.list} />
        </li>
      ))}
    </ul>
  )
}

export function PresetDetail({ preset }: { preset: Preset }) {
  const { name, top, follow, members, listingTokens } = preset
  const status = useQuery('targets.status', {})
  const rename = () =>
    askForText({
      title: t('preset.rename'),
      label: t('common.name'),
      initial: name,
      submitLabel: t('common.save'),
      onSubmit: async (renamed) =>
        (await runChange('presets.edit', { name, rename: renamed })) && showPreset(renamed),
    })
  const remove = t('common.delete')
  const menu = [
    { label: `${t('preset.rename')}…`, run: rename },
    { label: `${t('export.submit')}…`, run: () => openExport({ preset: name }) },
    {
      label: `${remove}…`,
      run: () => previewChange('presets.delete', { name }, { submitLabel: remove, danger: true }),
    },
  ]
  const facts = [
    top !== null && t('preset.top', { count: top }),
    follow && t('preset.follows'),
    t('common.skills', { count: members.length }),
    t('preset.cost', { tokens: listingTokens }),
  ]

  return (
    <div className="scroll page stack loose">
      <div className="row">
        <div className="grow">
          <h2 className="title clip">{name}</h2>
          <p className="muted">{dotted(...facts)}</p>
        </div>
        {top !== null && <Button onClick={() => openTopSettings(preset)}>{t('common.edit')}…</Button>}
        <Button look="primary" onClick={() => openApply({ presets: [name] })}>
          {t('apply.submit')}…
        </Button>
        <MoreButton groups={[menu]} />
      </div>
      <Section title={t('preset.appliedTo')}>
        <Loaded answer={status}>
          {(all) => <AppliedTo targets={all.filter(({ presets }) => presets.includes(name))} />}
        </Loaded>
      </Section>
      <Section
        title={t('picker.skills')}
        actions={
          <Button icon={Plus} onClick={() => openAddMembers(preset)}>
            {t('preset.addSkills')}
          </Button>
        }
      >
        <Members preset={preset} />
      </Section>
    </div>
  )
}
