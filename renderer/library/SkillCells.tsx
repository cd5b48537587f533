import { Pin } from 'lucide-react'
import { memo } from 'react'
import type { Message } from '#shared/messages.ts'
import type { SkillSummary } from '#shared/model/skill.ts'
import { VariantBadge } from '../compare/VariantBadge.tsx'
import { Badge } from '../components/layout.tsx'
import { ScoreBar } from '../components/ScoreBar.tsx'
import { useOverview } from '../data/library.ts'
import { hasUpdate, UPDATE_TONES } from '../sources/update.ts'
import { folderName, formatAgo, formatList, formatNumber } from '../text/format.ts'
import { say, t, useLanguage } from '../text/language.ts'

const TOOL_LINES = 3
const SPARK = { step: 4, height: 14 }

function Sparkline({ values }: { values: number[] }) {
  const highest = Math.max(1, ...values)
  const bars = values.map(
    (value, week) =>
      `M${week * SPARK.step + 1.5} ${SPARK.height}v-${1 + (value / highest) * (SPARK.height - 1)}`,
  )
  return (
    <svg className="sparkline" aria-hidden>
      <path d={bars.join('')} />
    </svg>
  )
}

/** The states that set a skill apart from an ordinary one in the library. */
export function StateBadges({ skill, foundIsUsual }: { skill: SkillSummary; foundIsUsual?: boolean }) {
  const { kind, missing, protection, project, held, update, variantOf } = skill
  const { onboarded } = useOverview().settings
  // Until most skills are adopted, saying on each row that it is not would be noise.
  const showKind = kind === 'plugin' || kind === 'builtin' || (kind === 'found' && onboarded && !foundIsUsual)
  return (
    <>
      {missing && <Badge tone="danger">{t('state.missing')}</Badge>}
      {held && <Badge tone="danger">{t('state.held')}</Badge>}
      {hasUpdate(update) && <Badge tone={UPDATE_TONES[update]}>{t(`updateState.${update}`)}</Badge>}
      {protection === 'changed' && <Badge tone="warning">{t('state.changed')}</Badge>}
      {variantOf && <VariantBadge id={skill.id} original={variantOf} />}
      {showKind && <Badge>{t(`state.${kind}`)}</Badge>}
      {project && <Badge>{folderName(project)}</Badge>}
    </>
  )
}

interface Props {
  skill: SkillSummary
  why: Message | undefined
  rank: number | undefined
  checked: boolean
  unsaved: boolean
  foundIsUsual: boolean
  toolName: (id: string) => string
}

export const SkillCells = memo(function SkillCells({
  skill,
  why,
  rank,
  checked,
  unsaved,
  foundIsUsual,
  toolName,
}: Props) {
  // Being memoised, it is not drawn again with the root.
  useLanguage()
  const { observed } = useOverview()
  const uses = skill.signals.usage.raw ?? 0
  const unseen = skill.signals.usage.raw === null
  const measured = !unseen && (skill.lastUsed !== null || observed.length > 0)
  const tools = skill.tools
    .map((id) => ({ name: toolName(id), isHidden: skill.hiddenIn.includes(id) }))
    .sort((a, b) => Number(a.isHidden) - Number(b.isHidden))
    .map(({ name, isHidden }) => (isHidden ? t('tidy.hidden', { tool: name }) : name))
  const shownTools = tools.length > TOOL_LINES ? tools.slice(0, TOOL_LINES - 1) : tools
  return (
    <>
      <td className="cell-check">
        <input
          type="checkbox"
          tabIndex={-1}
          readOnly
          checked={checked}
          aria-label={t('library.select', { skill: skill.id })}
        />
      </td>
      <td className="cell-rank">{rank}</td>
      <td className="cell-name">
        <b className="clip">{skill.id}</b>
        {skill.pinned && <Pin aria-label={t('state.pinned')} />}
        {unsaved && <Badge tone="accent">{t('state.unsaved')}</Badge>}
        <StateBadges skill={skill} foundIsUsual={foundIsUsual} />
        {why && (
          <p className="why-it-fits clip" title={say(why)}>
            {say(why)}
          </p>
        )}
        <p className={why ? 'muted clip' : 'muted'} title={skill.description}>
          {skill.description}
        </p>
      </td>
      <td className="cell-score">
        <ScoreBar signals={skill.signals} />
      </td>
      <td
        className={uses > 0 ? 'cell-uses' : 'cell-uses muted'}
        title={measured ? undefined : t('why.notMeasured')}
      >
        {unseen ? (
          <span className="unmeasured">{t('why.notMeasured')}</span>
        ) : (
          <span>{measured ? formatNumber(uses) : '–'}</span>
        )}
        {uses > 0 && <Sparkline values={skill.weeklyUses} />}
      </td>
      <td className="cell-lastUsed muted">{skill.lastUsed === null ? '–' : formatAgo(skill.lastUsed)}</td>
      <td className="cell-tokens muted">{formatNumber(skill.listingTokens)}</td>
      <td className="cell-tools muted" title={formatList(tools)}>
        {tools.length === 0 && <span className="clip">{t('library.inNoTool')}</span>}
        {shownTools.map((name) => (
          <span key={name} className="clip">
            {name}
          </span>
        ))}
        {tools.length > shownTools.length && (
          <span>{t('library.moreTools', { count: tools.length - shownTools.length })}</span>
        )}
      </td>
    </>
  )
})
