import type { Cost, Estimate } from '#shared/model/testing.ts'
import { formatDollars } from '../../text/format.ts'
import { t } from '../../text/language.ts'

export const interval = ({ low, high }: Estimate, format: (value: number) => string) =>
  t('tests.interval', { low: format(low), high: format(high) })

export function costText({ inputTokens, outputTokens, usd }: Cost): string {
  const tokens = inputTokens + outputTokens
  if (tokens === 0 && !usd) return t('tests.free')
  return usd === null ? t('tests.unpriced', { tokens }) : t('tests.cost', { usd: formatDollars(usd), tokens })
}

export const totalCost = (costs: Cost[]): Cost =>
  costs.reduce(
    (sum, { inputTokens, outputTokens, usd }) => ({
      inputTokens: sum.inputTokens + inputTokens,
      outputTokens: sum.outputTokens + outputTokens,
      usd: sum.usd === null || usd === null ? null : sum.usd + usd,
    }),
    { inputTokens: 0, outputTokens: 0, usd: 0 },
  )

export function armName(name: string): string {
  if (name === 'with_skill' || name === 'without_skill') return t(`tests.arm.${name}`)
  return t('tests.iteration', { iteration: name.replace('iteration-', '') })
}
