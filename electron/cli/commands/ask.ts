import { describe, message } from '#shared/messages.ts'
import { awaitsConfirmation, type Route, type RunResult } from '#shared/model/runnable.ts'
import { confirmingCommand, visibleJson } from '#core/index.ts'
import { reading, type Cli } from '../define.ts'
import { agrees, isInteractive, warn } from '../terminal.ts'
import { resultText, warnAbout } from './run.ts'

function routingText({ decision, candidates }: Route): string {
  if (decision === 'none') return 'No runnable skill fits. To search all skills, use: skills-manager match'
  return [
    decision === 'run'
      ? 'This would go straight to the first skill. Nothing ran.'
      : 'Nothing ran. To choose one of these, use: skills-manager run ID --input JSON',
    ...candidates.flatMap(({ confidence, id, input, reasons }) => [
      `${confidence.toFixed(2)}  ${id}  ${visibleJson(input)}`,
      ...reasons.map((reason) => `      ${describe(reason)}`),
    ]),
  ].join('\n')
}

function answerText({ result, ...route }: Route & { result: RunResult | null }): string {
  const [first] = route.candidates
  if (!result || !first) return routingText(route)
  if (!awaitsConfirmation(result)) return resultText(result)
  return `pending: ${result.message}\nTo confirm: ${confirmingCommand(first.id, first.input, result.requestId)}`
}

export function declareAsk({ program, session }: Cli): void {
  reading(
    program,
    'ask <text...>',
    'run the skill that a request asks for, with no model',
    'ask "reboot web-1"',
  )
    .option('--confirm', 'agree that it writes')
    .option('--dry-run', 'show where it would go, and run nothing')
    .action(async (words, { confirm, dryRun, json }) => {
      const request = { text: words.join(' '), cwd: process.cwd() }
      let answer = dryRun
        ? { ...(await session.look('runnables.route', request)), result: null }
        : await session.call('runnables.ask', { ...request, confirm })
      // A run checks its own code on disk, so the folders are looked at only when nothing ran.
      if (!dryRun && !answer.result) answer = await session.look('runnables.ask', { ...request, confirm })

      const [first] = answer.candidates
      if (first && answer.result?.said?.code === 'run.pending' && isInteractive() && !json) {
        const { id, input } = first
        const { requestId } = answer.result
        if (await agrees(`${visibleJson(id)} writes. Run it with ${visibleJson(input)}?`))
          answer.result = await session.call('runnables.run', {
            id,
            input,
            cwd: request.cwd,
            confirm: true,
            requestId,
          })
      }
      session.show(answer, answerText)
      if (answer.skipped) warn(describe(message('route.skipped', { skills: answer.skipped.join(', ') })))
      if (answer.result) warnAbout(answer.result)
      if (!dryRun && answer.result?.status !== 'success') process.exitCode = 1
    })
}
