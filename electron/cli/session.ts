import type { ChangeOptions } from '#shared/commands/declare.ts'
import type { ChangeName, CommandInput, CommandName, CommandResult } from '#shared/commands/index.ts'
import { Refusal, toFailure } from '#shared/errors.ts'
import { describe, describeForTerminal } from '#shared/messages.ts'
import type { ChangeResult, Conflict, Resolution } from '#shared/model/plan.ts'
import type { Core } from '#core/index.ts'
import { planText } from './plan-text.ts'
import { ProgressLine } from './progress.ts'
import { agrees, ask, isInteractive, lines, print, printJson, warn } from './terminal.ts'

export const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

export interface CommonFlags {
  json?: boolean
  dryRun?: boolean
  yes?: boolean
  reason?: string
  download?: boolean
}

interface Reporting<Result> {
  /** Keeps the outcome off stdout. */
  aside?: boolean
  /** Words the plan, in place of the list of its changes. */
  asText?: (result: Result) => string
}

const CHANGES_SHOWN_AFTERWARDS = 20
/** The next `match` makes the vectors of fewer skills than this in a second or so. */
const SKILLS_WORTH_A_PROCESS = 10
const CONFLICT_FLAGS: Record<Resolution, string> = {
  adopt: '--adopt-conflicts',
  'set-aside': '--set-aside-conflicts',
  skip: '--skip-conflicts',
}

const isDone = ({ status }: ChangeResult): boolean => status === 'applied' || status === 'unchanged'

async function askResolutions(conflicts: Conflict[]): Promise<Record<string, Resolution> | undefined> {
  const chosen: Record<string, Resolution> = {}
  for (const { path, said, resolutions } of conflicts) {
    warn(describe(said))
    const answer = await ask(`Type ${resolutions.join(', ')}, or nothing to stop: `)
    const choice = resolutions.find((each) => each === answer.toLowerCase())
    if (!choice) return undefined
    chosen[path] = choice
  }
  return chosen
}

/** One run of the command line. It opens the library on first use, so that help and wrong usage touch nothing. */
export class Session {
  /** The folder of the built programs. */
  readonly programs: string
  readonly #flags: CommonFlags
  readonly #interrupt = new AbortController()
  #core: Core | undefined

  constructor(flags: CommonFlags, programs: string) {
    this.programs = programs
    this.#flags = flags
  }

  async call<Name extends CommandName>(name: Name, input: CommandInput<Name>): Promise<CommandResult<Name>> {
    const { openCore } = await import('./open-core.ts')
    this.#core ??= openCore({ env: process.env, via: 'cli', programs: this.programs })
    // An interrupted operation is then reversed at once, and not at the next start.
    const cancel = (): void => this.#interrupt.abort()
    // An agent under test has its own process group, so it would keep running if a signal simply ended us.
    for (const signal of ENDING_SIGNALS) process.once(signal, cancel)
    const progress = new ProgressLine()
    try {
      return await this.#core.call(name, input, { signal: this.#interrupt.signal, onProgress: progress.show })
    } finally {
      progress.clear()
      for (const signal of ENDING_SIGNALS) process.off(signal, cancel)
    }
  }

  /** Scans the folders first, because nothing watches them for the command line. */
  async look<Name extends CommandName>(
    name: Name,
    input: CommandInput<Name>,
    { deep = false, cards = false } = {},
  ): Promise<CommandResult<Name>> {
    const { id, target = id } = input as { id?: string; target?: string }
    await this.call('app.scan', { quick: !deep, cards, before: name, skill: target })
    return this.call(name, input)
  }

  show<Result>(result: Result, asText: (result: Result) => string): void {
    if (this.#flags.json) printJson(result)
    else print(asText(result))
  }

  async #withConsent(
    run: (extra: ChangeOptions) => Promise<ChangeResult>,
    shown: ChangeResult,
    text: string,
  ): Promise<ChangeResult> {
    warn([text, ...shown.plan.consents.map(describeForTerminal)].join('\n'))
    if (!(await agrees('Go ahead?'))) throw new Refusal('error.cancelled')
    const agreed = { confirm: true, expectedPlan: shown.plan.digest }
    try {
      return await run(agreed)
    } catch (error) {
      if (!(error instanceof Refusal) || error.said.code !== 'error.reasonNeeded') throw error
      return run({ ...agreed, reason: await ask('Reason: ') })
    }
  }

  /** Runs a change, asking on a terminal for what it still needs, and reports the outcome. */
  async change<Name extends ChangeName>(
    name: Name,
    input: CommandInput<Name>,
    { aside = false, asText }: Reporting<CommandResult<Name>> = {},
  ): Promise<void> {
    const { dryRun, yes, reason, download = true } = this.#flags
    let given = { ...input, dryRun, confirm: yes, reason }
    const run = async (extra: object): Promise<ChangeResult> => {
      const result: ChangeResult = await this.call(name, (given = { ...given, ...extra }))
      return download ? result : { ...result, download: undefined }
    }

    if (!download && !dryRun) await this.call('embeddings.choose', { wanted: false })
    let result = await run({})
    const canAsk = isInteractive() && !dryRun
    const resolutions =
      result.status === 'blocked' && canAsk && !yes && (await askResolutions(result.plan.conflicts))
    if (resolutions) result = await run({ resolutions })
    const asks = result.status === 'needs-consent' && canAsk
    const textOf = (each: ChangeResult): string =>
      lines(
        asText?.(each as CommandResult<Name>) ??
          planText(each.plan, each.status === 'applied' ? CHANGES_SHOWN_AFTERWARDS : Infinity),
        each.download && (isDone(each) ? describe : describeForTerminal)(each.download),
      )
    if (asks) result = await this.#withConsent(run, result, textOf(result))
    this.#report(result, asks ? undefined : () => textOf(result), aside)
    if (isDone(result)) await this.#prepareSearch(result)
  }

  /** The change is done by now, so nothing here can fail it. */
  async #prepareSearch({ status, plan, download }: ChangeResult): Promise<void> {
    const arrivals = plan.changes.filter(({ action }) => ['add', 'register', 'move'].includes(action))
    try {
      if (download) warn(describe((await this.call('embeddings.download', {})).said))
      if (download || (status === 'applied' && arrivals.length >= SKILLS_WORTH_A_PROCESS))
        await this.call('embeddings.fill', { pace: 'detached' })
    } catch (error) {
      warn(`warning: The search model is not ready. ${describe(toFailure(error).said)}`)
      warn('Search goes by words until you run: skills-manager embeddings download')
    }
  }

  /** There is no `planOf` if the plan has been shown already. */
  #report(result: ChangeResult, planOf: (() => string) | undefined, aside: boolean): void {
    const { status, plan, operation } = result
    const asText = (): string => {
      const closing = {
        applied: `Done (operation ${operation}).`,
        unchanged: 'Nothing to change.',
        preview: [...plan.consents.map(describeForTerminal), 'Dry run: nothing was changed.'].join('\n'),
        'needs-consent': '',
        blocked: '',
      }[status]
      if (!planOf) return closing
      if (status !== 'applied') return `${planOf()}\n${closing}`.trim()
      // With --yes nobody was asked, and only the consents say what else an undo took back.
      const alsoUndone = plan.consents.filter(({ code }) => code.startsWith('consent.undo'))
      return [planOf(), ...alsoUndone.map(describeForTerminal), closing].join('\n')
    }
    if (aside) warn(asText())
    else this.show(result, asText)

    for (const failure of plan.failures) warn(`error: ${describeForTerminal(failure)}`)
    if (status === 'needs-consent') {
      for (const consent of plan.consents) warn(describeForTerminal(consent))
      warn('error: Nothing was changed. To confirm, run it again with --yes.')
    } else if (status === 'blocked') {
      for (const { said } of plan.conflicts) warn(`Conflict: ${describe(said)}`)
      const ways = [...new Set(plan.conflicts.flatMap((conflict) => conflict.resolutions))].map(
        (way) => CONFLICT_FLAGS[way],
      )
      warn(`error: Nothing was changed. Run it again with ${ways.join(' or ')}.`)
    } else if (plan.failures.length === 0) return
    process.exitCode = 1
  }

  close(): void {
    // Every command repeats this, because a script or an agent may have been the first to see it.
    const notes = this.#core?.recoveryNotes() ?? []
    for (const said of notes) warn(`warning: ${describe(said)}`)
    if (notes.length > 0) warn('To stop showing this: skills-manager storage dismiss')
    this.#core?.close()
  }
}
