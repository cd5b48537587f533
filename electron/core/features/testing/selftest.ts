import { mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { causeOf, Refusal, toFailure } from '#shared/errors.ts'
import { message, type MessageCode } from '#shared/messages.ts'
import { TEST_AGENTS, type SelfCheck, type TestAgent } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { clip } from '#core/foundation/disk/text.ts'
import { runProgram } from '#core/foundation/processes/run-program.ts'
import { budgetFor, chooseModel, judgeName } from '#core/services/models/choose.ts'
import type { Model } from '#core/services/models/model.ts'
import { RECIPES } from './agents/launch.ts'
import { readAgentOutput } from './agents/output.ts'
import { jsonLines, SAMPLES } from './agents/samples.ts'
import { hasClaudeSandbox } from './agents/sandbox.ts'

const START_SECONDS = 30

function checkParser([agent, records]: [string, object[]]): SelfCheck {
  const whole = readAgentOutput(jsonLines(records))
  const cutShort = readAgentOutput(jsonLines(records.slice(0, -1)))
  const found = [whole?.agent, whole?.ended, whole?.output, whole?.skillsUsed].join()
  const ok = found === `${agent},done,done,sample` && cutShort?.ended !== 'done'
  const said = message(ok ? 'selftest.parserOk' : 'selftest.parserBroken', { agent })
  return { name: `parser:${agent}`, state: ok ? 'ok' : 'broken', said }
}

async function checkAgent(ctx: Context, agent: TestAgent): Promise<SelfCheck> {
  const { command } = RECIPES[agent]
  const name = `agent:${agent}`
  const broken = (cause: string): SelfCheck => ({
    name,
    state: 'broken',
    said: message('selftest.agentBroken', { command, cause: clip(cause, 300) }),
  })
  // Even to tell its version, an agent may write in its own folder.
  const cwd = mkdtempSync(join(ctx.env.TMPDIR || tmpdir(), 'run-'))
  const env = { ...ctx.env, CLAUDE_CONFIG_DIR: cwd, CODEX_HOME: cwd, CURSOR_CONFIG_DIR: cwd }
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

function checkSandbox({ env }: Context): SelfCheck {
  const ok = hasClaudeSandbox(env)
  const said = message(ok ? 'selftest.sandboxOk' : 'selftest.noSandbox')
  return { name: 'sandbox:claude-code', state: ok ? 'ok' : 'absent', said }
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
  return [
    ...Object.entries(SAMPLES).map(checkParser),
    ...(await Promise.all(TEST_AGENTS.map((agent) => checkAgent(ctx, agent)))),
    checkSandbox(ctx),
    checkModel('model', 'selftest.noModel', () => chooseModel(ctx, budget)),
    checkModel('judge', 'selftest.noJudge', () => chooseModel(ctx, budget, judgeName(ctx, {}))),
  ]
}
