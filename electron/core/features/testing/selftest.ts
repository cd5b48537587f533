import { mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { causeOf, Refusal, toFailure } from '#shared/errors.ts'
import { message, type MessageCode } from '#shared/messages.ts'
import type { SelfCheck } from '#shared/model/testing.ts'
import type { Recipe } from '#core/foundation/clients/common/recipe.ts'
import { clientsWith, type ClientWith } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { runProgram } from '#core/foundation/processes/run-program.ts'
import { budgetFor, chooseModel, judgeName } from '#core/services/models/choose.ts'
import type { Model } from '#core/services/models/model.ts'
import { readAgentOutput } from './agents/output.ts'

const START_SECONDS = 30

async function checkParser({ id: agent, output }: ClientWith<'output'>): Promise<SelfCheck> {
  const lines = (await output()).sample.map((record) => JSON.stringify(record))
  const whole = await readAgentOutput(lines.join('\n'))
  const cutShort = await readAgentOutput(lines.slice(0, -1).join('\n'))
  const found = [whole?.agent, whole?.ended, whole?.output, whole?.skillsUsed].join()
  const ok = found === `${agent},done,done,sample` && cutShort?.ended !== 'done'
  const said = message(ok ? 'selftest.parserOk' : 'selftest.parserBroken', { agent })
  return { name: `parser:${agent}`, state: ok ? 'ok' : 'broken', said }
}

async function checkAgent(
  ctx: Context,
  agent: string,
  { command, folderVariable }: Recipe,
): Promise<SelfCheck> {
  const name = `agent:${agent}`
  const broken = (cause: string): SelfCheck => ({
    name,
    state: 'broken',
    said: message('selftest.agentBroken', { command, cause: clip(cause, 300) }),
  })
  // Even to tell its version, an agent may write in its own folder.
  const cwd = mkdtempSync(join(ctx.env.TMPDIR || tmpdir(), 'run-'))
  const env = { ...ctx.env, [folderVariable]: cwd }
  try {
    const program = { command, args: ['--version'], cwd, env, maxSeconds: START_SECONDS }
    const { code, stdout, stderr } = await runProgram(ctx, program)
    if (code !== 0) return broken(stderr.trim() || `exit ${code}`)
    return {
      name,
      state: 'ok',
      said: message('selftest.agentOk', { command, version: clip(stdout.trim(), 80) }),
    }
  } catch (error) {
    ctx.job.throwIfCancelled()
    return error instanceof Refusal ? { name, state: 'absent', said: error.said } : broken(causeOf(error))
  } finally {
    remove(cwd)
  }
}

function checkSandbox({ env }: Context, agent: string, { sandbox }: Recipe): SelfCheck[] {
  if (!sandbox) return []
  const ok = sandbox.isAvailable(env)
  return [
    {
      name: `sandbox:${agent}`,
      state: ok ? 'ok' : 'absent',
      said: message(ok ? sandbox.ready : sandbox.missing),
    },
  ]
}

function checkModel(name: string, none: MessageCode, choose: () => Model | undefined): SelfCheck {
  try {
    const model = choose()
    if (!model) return { name, state: 'absent', said: message(none) }
    return { name, state: 'ok', said: message('selftest.modelOk', { model: model.name }) }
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
    ...(await Promise.all(agents.map(({ id, recipe }) => checkAgent(ctx, id, recipe)))),
    ...agents.flatMap(({ id, recipe }) => checkSandbox(ctx, id, recipe)),
    checkModel('model', 'selftest.noModel', () => chooseModel(ctx, budget)),
    checkModel('judge', 'selftest.noJudge', () => chooseModel(ctx, budget, judgeName(ctx, {}))),
  ]
}
