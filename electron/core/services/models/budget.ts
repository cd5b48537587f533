import { Refusal } from '#shared/errors.ts'
import type { Cost } from '#shared/model/testing.ts'

export const NO_COST: Cost = { inputTokens: 0, outputTokens: 0, usd: 0 }

export const addCosts = (a: Cost, b: Cost): Cost => ({
  inputTokens: a.inputTokens + b.inputTokens,
  outputTokens: a.outputTokens + b.outputTokens,
  usd: a.usd === null || b.usd === null ? null : a.usd + b.usd,
})

/** Tokens with no known price count against the cap at an expensive model's price. */
const UNPRICED_USD = { input: 5e-6, output: 25e-6 }
/** An agent sends its own long instructions on every turn. */
const UNCOUNTED_TURN_USD = 15_000 * UNPRICED_USD.input + 500 * UNPRICED_USD.output

/** What one command may spend on models and agents. */
export class Budget {
  readonly maxUsd: number
  /** Called after each spend. */
  onSpend?: (cost: Cost) => void
  readonly #spends: Cost[] = []
  #uncountedTurns = 0

  constructor(maxUsd: number) {
    this.maxUsd = maxUsd
  }

  get remainingUsd(): number {
    const counted = ({ usd, inputTokens, outputTokens }: Cost): number =>
      usd ?? inputTokens * UNPRICED_USD.input + outputTokens * UNPRICED_USD.output
    return this.#spends.reduce(
      (left, cost) => left - counted(cost),
      this.maxUsd - this.#uncountedTurns * UNCOUNTED_TURN_USD,
    )
  }

  /** Call it before anything that costs. */
  assertRoom(): void {
    if (this.remainingUsd <= 0) throw new Refusal('error.costCap', { usd: this.maxUsd })
  }

  spend(cost: Cost): void {
    this.#spends.push(cost)
    this.onSpend?.(cost)
  }

  /** For a program's run. If it reported neither tokens nor a price, each turn counts at an estimated cost. */
  spendOnTurns(cost: Cost, turns: number): void {
    if (cost.usd === null && cost.inputTokens + cost.outputTokens === 0) this.#uncountedTurns += turns
    this.spend(cost)
  }

  /** Returns a function that tells what has been spent since. */
  meter(): () => Cost {
    const start = this.#spends.length
    return () => this.#spends.slice(start).reduce(addCosts, NO_COST)
  }
}
