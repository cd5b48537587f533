import { describe } from '#shared/messages.ts'
import type { SkillDetail, SkillSummary, VariantOf } from '#shared/model/skill.ts'
import { MAX_PRINCIPLES } from '#shared/principles.ts'
import { points, SIGNALS, USAGE_WINDOW_DAYS, type SignalName } from '#shared/score.ts'
import { table } from './terminal.ts'
import type { Origin } from '#shared/model/sources.ts'
import { riskText } from './plan-text.ts'

export function stateOf({ missing, held, kind, protection }: SkillSummary): string {
  if (missing) return 'missing'
  if (held) return 'held'
  return kind === 'library' || kind === 'linked' ? protection : kind
}

const differenceOf = ({ lines, mostly }: VariantOf): string => {
  if (mostly) return 'mostly different'
  return lines === 0 ? 'identical' : `differs by ${lines} ${lines === 1 ? 'line' : 'lines'}`
}

const variantText = (variant: VariantOf): string => `${variant.id} (${differenceOf(variant)})`

export const variantMark = ({ variantOf }: SkillSummary): string =>
  variantOf ? `${differenceOf(variantOf)} ${variantOf.lines === 0 ? 'to' : 'from'} ${variantOf.id}` : ''

function evidenceFor(name: SignalName, skill: SkillDetail): string {
  const { raw } = skill.signals[name]
  const { ratedGood, ratedBad, testedGood, testedBad, inferredGood, inferredBad } = skill.usage.outcomes
  if (raw === null)
    return name === 'recency' && skill.signals.usage.raw !== null ? 'no use seen' : 'not measured'
  return {
    usage: `${raw} in the last ${USAGE_WINDOW_DAYS} days`,
    community: `${raw} installs or stars`,
    uniqueness: skill.closest
      ? `closest is ${skill.closest.id}, ${points(skill.closest.similarity)}% alike in wording`
      : 'nothing like it',
    success: `rated ${ratedGood} good, ${ratedBad} bad; behaviour cases ${testedGood} passed, ${testedBad} failed; inferred from use ${inferredGood} good, ${inferredBad} bad`,
    recency: `last used ${new Intl.RelativeTimeFormat('en', { numeric: 'auto' }).format(-Math.floor(raw), 'day')}`,
  }[name]
}

function originText({ url, ref, path, revision }: Origin): string {
  const details = [path !== '.' && path, ref && `ref ${ref}`, revision && `commit ${revision.slice(0, 12)}`]
  return [url, ...details].filter(Boolean).join(', ')
}

export function skillDetail(skill: SkillDetail): string {
  const facts = [
    ['Path', skill.path],
    ['State', stateOf(skill)],
    ['Variant of', skill.variantOf ? variantText(skill.variantOf) : ''],
    ['Variants', skill.variants.map(variantText).join(', ')],
    ['Version', skill.version ?? ''],
    ['Source', skill.origin ? originText(skill.origin) : ''],
    ['Update', skill.update ?? ''],
    ['Project', skill.project ?? ''],
    ['Category', skill.category],
    ['Tags', skill.tags.join(', ')],
    ['Note', skill.note],
    ['Pinned', skill.pinned ? 'yes' : ''],
    ['Principles', `${skill.principles.length} of ${MAX_PRINCIPLES}`],
    ['Cards', String(skill.cardCount)],
    ['Tokens', `about ${skill.listingTokens} listed, ${skill.bodyTokens} loaded`],
    ['Presets', skill.presets.join(', ')],
    ['Seen by', skill.tools.join(', ')],
    ...skill.places
      .filter(({ path }) => path !== skill.path)
      .map(({ path }, index) => [index === 0 ? 'Also at' : '', path]),
  ]
  const risks = skill.risks.filter(({ dismissed }) => !dismissed)
  const signals = SIGNALS.map((name) => {
    const { norm, weight } = skill.signals[name]
    return [name, `${(norm * weight * 100).toFixed(1)} of ${points(weight)}`, evidenceFor(name, skill)]
  })
  return [
    `${skill.id}\n${skill.description}`,
    table(facts.filter(([, value]) => value)),
    `Rank ${skill.rank}, score ${points(skill.score)}\n${table(signals)}`,
    ...skill.findings.map(({ line, said }) => `${skill.entryFile}, line ${line}: ${describe(said)}`),
    ...(risks.length > 0 ? [['Risks', ...risks.map(riskText)].join('\n')] : []),
  ].join('\n\n')
}
