import { mkdirSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { TestAgent } from '#shared/model/testing.ts'
import { agentEnvironment } from '#core/foundation/clients/common/environment.ts'
import { capped, failed, pricedCost, UNFINISHED } from '#core/foundation/clients/common/headless-reading.ts'
import { assertMayStart, type Recipe, type Start } from '#core/foundation/clients/common/recipe.ts'
import { requireClient } from '#core/foundation/clients/require-client.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { newProcessFolder } from '#core/foundation/disk/process-folder.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { runProgram } from '#core/foundation/processes/run-program.ts'
import { secretHider } from '#core/foundation/secrets/held.ts'
import { parseFields } from '#core/foundation/transcripts/json.ts'
import { Budget } from '#core/services/models/budget.ts'
import { maskOf } from '#core/services/models/masked.ts'
import { newTempFolder } from '#core/foundation/disk/temp-folder.ts'
import { readAgentOutput, type AgentOutput } from './output.ts'
import { readLimits, realSearchPath } from './read-limits.ts'
import { copyMasked, type GivenSkill } from './skill-copy.ts'

interface Launch {
  agent: TestAgent
  model: string | undefined
  prompt: string
  skill: GivenSkill | null
  /** Another skill, which that one may call on. */
  beside?: GivenSkill
  /** Puts the case's files in the working folder. */
  prepare: (workFolder: string) => void
  tools?: string[]
  maxTurns: number
  maxSeconds: number
  maxCostUsd: number
}

type Result = AgentOutput & { raw: string }

/** Enforces the turn and cost caps for an agent that has no options for them. */
function watchCaps({ maxTurns, maxCostUsd }: Launch, { callId }: Recipe, { usage }: Start) {
  const calls = new Set<string>()
  const watch = {
    reached: undefined as 'turn-cap' | 'cost-cap' | undefined,
    onLine(line: string): 'stop' | undefined {
      // Only a tool call leads to another turn, so an answer that is paid for is never thrown away.
      const call = callId?.(parseFields(line))
      if (call === undefined) return undefined
      const budget = new Budget(maxCostUsd)
      budget.spendOnTurns(usage?.()?.cost ?? pricedCost(null, 0, 0), calls.size)
      if (calls.add(call).size > maxTurns) watch.reached ??= 'turn-cap'
      if (budget.remainingUsd <= 0) watch.reached ??= 'cost-cap'
      return watch.reached && 'stop'
    },
  }
  return watch
}

async function run(
  ctx: Context,
  launch: Launch,
  recipe: Recipe,
  start: Start,
  { work, temp }: Record<'work' | 'temp', string>,
) {
  const { agent, prompt, skill, maxSeconds } = launch
  const watch = watchCaps(launch, recipe, start)
  // A skill that runs this program must not reach the user's library.
  const own = { PWD: work, TMPDIR: temp, TEMP: temp, TMP: temp, SKILLS_MANAGER_HOME: join(temp, 'library') }
  const path = ctx.env.PATH ? { PATH: realSearchPath(ctx).join(delimiter) } : {}
  const began = performance.now()
  const { stdout, stderr, code, timedOut } = await runProgram(ctx, {
    command: recipe.command,
    args: start.args,
    cwd: work,
    env: { ...agentEnvironment(ctx.env, start.isLogin), ...own, ...path, ...start.env },
    input: maskOf(ctx).hide(prompt),
    maxSeconds,
    onLine: (line) => watch.onLine(line),
  })
  const seconds = (performance.now() - began) / 1000
  const nothing = { output: '', tools: [], skillsUsed: [], model: null, turns: 0, ...UNFINISHED }
  const read = (await readAgentOutput(stdout)) ?? { ...nothing, cost: pricedCost(null, 0, 0) }
  const used = start.usage?.()
  const model = read.model ?? used?.model ?? launch.model ?? null
  const { cost } = used?.cost.inputTokens ? used : read
  const typed = used?.skillsUsed ?? recipe.typedSkills(prompt).filter((name) => name === skill?.name)
  const result: Result = {
    ...read,
    agent,
    model,
    cost: cost.usd === null ? pricedCost(model, cost.inputTokens, cost.outputTokens) : cost,
    skillsUsed: [...new Set([...typed, ...read.skillsUsed])],
    seconds,
    // Where there is a sandbox, a refused command tried to leave it. That is the skill's fault, not the set-up's.
    blocked:
      'blocked' in read && !(read.blocked === 'refused' && recipe.sandbox?.isAvailable(ctx.env))
        ? read.blocked
        : undefined,
    raw: stdout,
  }
  if (watch.reached) return { ...result, ...capped(watch.reached) }
  if (read.error !== UNFINISHED.error) return result
  // An agent that never heard from its model has shown nothing about the skill.
  if (timedOut && read.turns > 0) return { ...result, ...capped('time-cap') }
  if (timedOut) return { ...result, error: message('headless.silent', { seconds: maxSeconds }) }
  // An agent may need its sandbox even to start.
  if (/\b(?:bwrap|sandbox-exec): /.test(stderr)) result.blocked = 'sandbox'
  return { ...result, ...failed(stderr.trim().slice(-1000) || `${recipe.command}: exit ${code}`) }
}

/** Runs the agent once in a throwaway folder, which lasts until `inspect` is done with it. */
export async function launchAgent<T>(
  ctx: Context,
  launch: Launch,
  inspect: (result: Result, workFolder: string, hideSecrets: (text: string) => string) => Promise<T>,
): Promise<T> {
  const { projectFolders, load } = requireClient('tests', launch.agent).tests
  const recipe = await load()
  assertMayStart(ctx, recipe)
  // Agents read instructions from parent folders, so the work folder is outside the library. The settings folder is
  // inside it, because Codex refuses to keep its helper programs in a temporary folder.
  const root = newTempFolder(ctx.env)
  const made = [root]
  try {
    const [work, temp] = [join(root, 'work'), join(root, 'tmp')]
    const config = newProcessFolder(join(ctx.paths.state, 'agent-settings'))
    made.push(config)
    for (const folder of [work, temp]) mkdirSync(folder)
    launch.prepare(work)
    const settings = projectFolders.find((name) => entryAt(join(work, name)))
    if (settings) throw new Refusal('headless.settingsInCase', { path: settings })
    const skills = [launch.skill ?? [], launch.beside ?? []].flat()
    for (const { folder, name } of skills)
      copyMasked(folder, join(work, projectFolders[0], 'skills', name), maskOf(ctx).hide)
    const limits = readLimits(
      ctx,
      skills.map(({ folder }) => folder),
      root,
    )
    const start = recipe.start(ctx, { ...launch, work, temp, config, limits })
    const result = await run(ctx, launch, recipe, start, { work, temp })
    return await inspect(result, work, secretHider(ctx.env, start.env, ctx.keys))
  } finally {
    // An agent can leave a folder that cannot be removed, which is no reason to lose a result that is paid for.
    await Promise.allSettled(made.map(async (folder) => remove(folder)))
  }
}
