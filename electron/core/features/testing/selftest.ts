import { causeOf, Refusal, toFailure } from '#shared/errors.ts'
import { message, type MessageCode, type MessageParams } from '#shared/messages.ts'
import type { SelfCheck } from '#shared/model/testing.ts'
import type { Recipe } from '#core/foundation/clients/common/recipe.ts'
import { clientsWith, type ClientWith } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { runProgram } from '#core/foundation/processes/run-program.ts'
import { budgetFor, chooseModel, judgeName } from '#core/services/models/choose.ts'
import type { Model } from '#core/services/models/model.ts'
import { newTempFolder, removingAfter } from '#core/foundation/disk/temp-folder.ts'
import { readAgentOutput } from './agents/output.ts'

const START_SECONDS = 30

const check = (
  name: string,
  state: SelfCheck['state'],
  code: MessageCode,
  params?: MessageParams,
): SelfCheck => ({ name, state, said: message(code, params) })

async function checkParser({ id: agent, output }: ClientWith<'output'>): Promise<SelfCheck> {
  const lines = (await output()).sample.map((record) => JSON.stringify(record))
  const whole = await readAgentOutput(lines.join('\n'))
  const cutShort = await readAgentOutput(lines.slice(0, -1).join('\n'))
  const found = [whole?.agent, whole?.ended, whole?.output, whole?.skillsUsed].join()
  return found === `${agent},done,done,sample` && cutShort?.ended !== 'done'
    ? check(`parser:${agent}`, 'ok', 'selftest.parserOk', { agent })
    : check(`parser:${agent}`, 'broken', 'selftest.parserBroken', { agent })
}

async function checkAgent(ctx: Context, name: string, recipe: Recipe): Promise<SelfCheck> {
  const { command, folderVariable } = recipe
  const broken = (cause: string) =>
    check(name, 'broken', 'selftest.agentBroken', { command, cause: clip(cause, 300) })
  try {
    // Even to print its version, an agent may write in its own folder.
    const { code, stdout, stderr } = await removingAfter(newTempFolder(ctx.env), (cwd) => {
      const env = { ...ctx.env, [folderVariable]: cwd }
      return runProgram(ctx, { command, args: ['--version'], cwd, env, maxSeconds: START_SECONDS })
    })
    if (code !== 0) return broken(stderr.trim() || `exit ${code}`)
    return check(name, 'ok', 'selftest.agentOk', { command, version: clip(stdout.trim(), 80) })
  } catch (error) {
    ctx.job.throwIfCancelled()
    return error instanceof Refusal ? { name, state: 'absent', said: error.said } : broken(causeOf(error))
  }
}

function checkSandbox({ env }: Context, name: string, { sandbox }: Recipe): SelfCheck[] {
  if (!sandbox) return []
  return [
    sandbox.isAvailable(env) ? check(name, 'ok', sandbox.ready) : check(name, 'absent', sandbox.missing),
  ]
}

function checkModel(name: string, none: MessageCode, choose: () => Model | undefined): SelfCheck {
  try {
    const model = choose()
    return model ? check(name, 'ok', 'selftest.modelOk', { model: model.name }) : check(name, 'absent', none)
  } catch (error) {
    return { name, state: 'broken', said: toFailure(error).said }
  }
}

/** Calls no model. */
export async function selfTest(ctx: Context): Promise<SelfCheck[]> {
  const budget = budgetFor(ctx)
  const agents = await Promise.all(
    clientsWith('tests').map(async ({ id, tests }) => ({ id, recipe: await tests.load() })),
  )
  return [
    ...(await Promise.all(clientsWith('output').map(checkParser))),
    ...(await Promise.all(agents.map(({ id, recipe }) => checkAgent(ctx, `agent:${id}`, recipe)))),
    ...agents.flatMap(({ id, recipe }) => checkSandbox(ctx, `sandbox:${id}`, recipe)),
    checkModel('model', 'selftest.noModel', () => chooseModel(ctx, budget)),
    checkModel('judge', 'selftest.noJudge', () => chooseModel(ctx, budget, judgeName(ctx, {}))),
  ]
}
