import { useMemo } from 'react'
import type { NewsEntry, SkillNews } from '#shared/model/news.ts'
import type { SkillSummary } from '#shared/model/skill.ts'
import { PreviewButton } from '../changes/PreviewButton.tsx'
import { openCompare } from '../compare/CompareDialog.tsx'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Diffs } from '../components/Diff.tsx'
import { Loaded, Section } from '../components/layout.tsx'
import { PagedBox } from '../components/Paged.tsx'
import { SkillLink } from '../components/SkillLink.tsx'
import { call } from '../data/call.ts'
import { useSkills } from '../data/library.ts'
import { closeSkill, showScreen } from '../data/navigation.ts'
import { refreshAll, useQuery } from '../data/query.ts'
import { useAdopt } from '../library/skill-actions.ts'
import { StateBadges } from '../library/SkillCells.tsx'
import { showOnly } from '../library/view.ts'
import { dotted, formatAgo, formatList } from '../text/format.ts'
import { shortenPath, t } from '../text/language.ts'

const FOLDERS_SHOWN = 3
const SKILLS_SHOWN = 5

async function markSeen(entries: NewsEntry[]): Promise<void> {
  await call('news.markSeen', { entries: entries.map(({ key, at }) => ({ key, at })) })
  await refreshAll()
}

function ChangesDialog({ onClose, ...range }: { id: string; from: number; to: number; onClose: () => void }) {
  return (
    <Dialog wide title={t('news.changesTo', { skill: range.id })} onClose={onClose}>
      <Loaded answer={useQuery('history.diff', range)}>{(diffs) => <Diffs diffs={diffs} />}</Loaded>
    </Dialog>
  )
}

function SkillRow({ id, iterations, skill }: SkillNews & { skill: SkillSummary | undefined }) {
  const original = skill?.variantOf?.id
  return (
    <div className="row">
      {skill ? <SkillLink id={id} /> : <span>{id}</span>}
      {skill && <StateBadges skill={skill} foundIsUsual />}
      <span className="muted clip grow">{skill?.description}</span>
      {original && !iterations && (
        <Button onClick={() => openCompare(original, id)}>{`${t('compare.open')}…`}</Button>
      )}
      {iterations && (
        <>
          <Button
            onClick={() => openDialog((close) => <ChangesDialog id={id} {...iterations} onClose={close} />)}
          >
            {t('news.showChanges')}
          </Button>
          <PreviewButton
            label={t('review.revert')}
            command="history.rollback"
            input={{ id, iteration: iterations.from }}
          />
        </>
      )}
    </div>
  )
}

function Entry({ entry, library }: { entry: NewsEntry; library: Map<string, SkillSummary> }) {
  const { event, plugin, folders, at, skills } = entry
  const adopt = useAdopt()
  const title = t(`news.${event}`, { count: skills.length })
  const adoptable = skills.filter((skill) => skill.adoptable).map(({ id }) => id)
  const shownFolders = folders.slice(0, FOLDERS_SHOWN).map((folder) => shortenPath(folder))
  const where = plugin
    ? t('news.plugin', { plugin })
    : formatList(folders.length > FOLDERS_SHOWN ? [...shownFolders, '…'] : shownFolders)
  const browse = () => {
    showOnly(skills.map(({ id }) => id))
    closeSkill()
    showScreen('library')
  }
  return (
    <article className="box padded stack" aria-label={title}>
      <div className="row top">
        <div className="grow">
          <h3>{title}</h3>
          <p className="hint">{dotted(where, t('news.noticed', { when: formatAgo(at) }))}</p>
        </div>
        {event !== 'gone' && skills.length > SKILLS_SHOWN && (
          <Button onClick={browse}>{t('news.browse')}</Button>
        )}
        {adoptable.length > 0 && (
          <Button onClick={() => adopt({ ids: adoptable })}>{`${t('adopt.submit')}…`}</Button>
        )}
        <Button onClick={() => markSeen([entry])}>{t('news.markSeen')}</Button>
      </div>
      <PagedBox items={skills} size={SKILLS_SHOWN}>
        {(skill) => (
          <SkillRow key={skill.id} {...skill} skill={event === 'gone' ? undefined : library.get(skill.id)} />
        )}
      </PagedBox>
      {event === 'changed' && adoptable.length > 0 && <p className="hint">{t('news.noHistory')}</p>}
    </article>
  )
}

/** What other programs and editors did to skills. Nothing here waits for a decision. */
export function News({ entries }: { entries: NewsEntry[] }) {
  const skills = useSkills()
  const library = useMemo(() => new Map(skills.map((skill) => [skill.id, skill])), [skills])
  if (entries.length === 0) return null
  return (
    <Section
      title={t('news.title')}
      hint={t('news.hint')}
      actions={
        entries.length > 1 && <Button onClick={() => markSeen(entries)}>{t('news.markAllSeen')}</Button>
      }
    >
      {entries.map((entry) => (
        <Entry key={entry.key} entry={entry} library={library} />
      ))}
    </Section>
  )
}
