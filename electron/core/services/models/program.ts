import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { Refusal } from '#shared/errors.ts'
import type { Cost } from '#shared/model/testing.ts'
import { pricedCost } from '#core/foundation/clients/common/headless-reading.ts'
import { assertMayStart } from '#core/foundation/clients/common/recipe.ts'
import type { ClientWith } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { runProgram } from '#core/foundation/processes/run-program.ts'
import { parseFields } from '#core/foundation/transcripts/json.ts'
import { newTempFolder, removingAfter } from '#core/foundation/disk/temp-folder.ts'
import { NO_COST, type Budget } from './budget.ts'
import type { Calls, Model } from './model.ts'
import { askWith, CALL_SECONDS } from './structured.ts'

interface ProgramModel {
  name: string
  client: ClientWith<'model'>
  id: string
}

const move = z.union([
  z.object({ tool: z.string(), input: z.record(z.string(), z.unknown()) }),
  z.object({ answer: z.string() }),
])

/** An agent that names no price is priced by its tokens. A call that failed before it used any cost nothing. */
function costOf(reported: Cost = NO_COST, id: string): Cost {
  const { usd, inputTokens, outputTokens } = reported
  if (usd !== null) return reported
  return inputTokens + outputTokens > 0 ? pricedCost(id, inputTokens, outputTokens) : NO_COST
}

/** The user's logged-in agent as a plain model. It gets no real tools, so mocked ones are played out in JSON. */
export function programModel(ctx: Context, budget: Budget, { name, client, id }: ProgramModel): Calls {
  async function complete(system: string, prompt: string, maxSeconds: number) {
    const program = await client.model.load()
    assertMayStart(ctx, program)
    budget.assertRoom()
    return removingAfter(newTempFolder(ctx.env), async (cwd) => {
      const instructions = join(cwd, 'instructions.txt')
      writeFileSync(instructions, system)
      const { args, env: own } = program.start(ctx, { cwd, instructions, id, maxUsd: budget.remainingUsd })
      const env = { ...ctx.env, ...own }
      // An agent takes a first character such as `/` for a command.
      const input = `Message:\n${prompt}`
      const ran = await runProgram(ctx, { command: program.command, args, cwd, env, input, maxSeconds })
      const records = ran.stdout.split('\n').map((line) => parseFields(line))
      const read = (await client.output?.())?.read(records)
      const cost = costOf(read?.cost, id)
      // A call that ran out of time was paid for, though it never said how much.
      budget.spendOnTurns(ran.timedOut ? { ...cost, usd: null } : cost, 1)
      if (ran.timedOut)
        throw new Refusal('error.modelTimeout', { model: name, seconds: Math.ceil(maxSeconds) })
      if (program.isAnswerCut?.(records))
        throw new Refusal('error.modelCutShort', { model: name, cause: 'length' })
      if (read?.ended === 'done') return read.output
      budget.assertRoom()
      const cause = read?.error?.params.cause || ran.stderr.trim().slice(-400) || `exit code ${ran.code}`
      throw new Refusal('error.modelFailed', { model: name, cause })
    })
  }

  const act: Model['act'] = async ({ system, prompt, tools, maxTurns, maxSeconds }) => {
    const deadline = performance.now() + maxSeconds * 1000
    const spent = budget.meter()
    const secondsLeft = (): number => Math.max(0.001, (deadline - performance.now()) / 1000)
    const ask = askWith(name, (instructions, input) => complete(instructions, input, secondsLeft()))
    const offered = Object.entries(tools).map(
      ([key, { description, input }]) =>
        `- ${key}: ${description} Input: ${JSON.stringify(z.toJSONSchema(input, { io: 'input' }))}`,
    )
    const rules = `${system}\n\nEach reply either calls one of these tools, or gives your final answer.\n${offered.join('\n')}`
    let conversation = prompt
    for (let turn = 0; turn < maxTurns; turn++) {
      const next = await ask({ system: rules, prompt: conversation, schema: move })
      if ('answer' in next) return { text: next.answer, finished: true, cost: spent() }
      const called = Object.hasOwn(tools, next.tool) ? tools[next.tool] : undefined
      const input = called?.input.safeParse(next.input)
      const result = input?.success ? called?.run(input.data) : (input?.error.message ?? 'No such tool.')
      conversation += `\n\nYou called ${JSON.stringify(next)}\nIt returned ${JSON.stringify(result)}`
    }
    return { text: '', finished: false, cost: spent() }
  }

  return { act, ask: askWith(name, (system, prompt) => complete(system, prompt, CALL_SECONDS)) }
}
