import type { SkillDetail } from '#shared/model/skill.ts'
import type { Origin } from '#shared/model/sources.ts'
import { runChange } from '../../changes/change.tsx'
import { Button } from '../../components/Button.tsx'
import { Badge, Section, SourceName } from '../../components/layout.tsx'
import { MoreButton } from '../../components/MoreButton.tsx'
import { askForSource } from '../../sources/SourceDialog.tsx'
import { hasUpdate, UPDATE_TONES, updateSkills } from '../../sources/update.ts'
import { checkForUpdates } from '../../sources/UpdatesDialog.tsx'
import { t } from '../../text/language.ts'

const SHORT_COMMIT = 7

const attach = ({ id, origin }: SkillDetail) =>
  askForSource({
    title: t('origin.title', { skill: id }),
    submitLabel: t('common.save'),
    initial: origin ? { source: origin.url, ref: origin.ref ?? '' } : undefined,
    onSubmit: ({ source, ref }) =>
      runChange('sources.attach', { id, source: ref ? `${source}#${ref}` : source }),
  })

const factsOf = ({ kind, ref, revision, path }: Origin) =>
  [
    kind === 'git' ? (ref ?? t('source.defaultBranch')) : t(`origin.${kind}`),
    kind === 'npm' && ref !== revision && ref,
    kind === 'git' ? revision?.slice(0, SHORT_COMMIT) : revision,
    path !== '.' && path,
  ].filter(Boolean)

/** Where a skill's updates come from. */
export function Provenance({ skill }: { skill: SkillDetail }) {
  const { id, origin, update } = skill
  const menu = [
    { label: t('origin.change'), run: () => attach(skill) },
    { label: t('origin.detach'), run: () => runChange('sources.detach', { id }) },
  ]
  return (
    <Section
      title={t('facet.source')}
      actions={update && <Badge tone={UPDATE_TONES[update]}>{t(`updateState.${update}`)}</Badge>}
    >
      <div className="box divided">
        {origin ? (
          <div className="row">
            <div className="grow">
              <SourceName url={origin.url} />
              <p className="hint">{factsOf(origin).join(' · ')}</p>
            </div>
            {hasUpdate(update) ? (
              <Button look="primary" onClick={() => updateSkills([id])}>
                {t('update.submit')}…
              </Button>
            ) : (
              <Button onClick={() => checkForUpdates([id])}>{t('action.checkUpdates')}</Button>
            )}
            <MoreButton groups={[menu]} />
          </div>
        ) : (
          <div className="row">
            <span className="grow muted">{t('origin.none')}</span>
            <Button onClick={() => attach(skill)}>{t('origin.attach')}</Button>
          </div>
        )}
      </div>
    </Section>
  )
}
