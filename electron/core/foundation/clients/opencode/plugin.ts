import { TIMEOUT_SECONDS } from '../common/wiring.ts'

/** The plugin that OpenCode runs. It stays on disk through our upgrades, so it leaves every decision to the hook. */
export const pluginText = (
  hook: string,
): string => String.raw`// Written by Skills Manager. Disconnecting OpenCode there removes this file.
// It passes OpenCode's events to Skills Manager's hook. If the hook fails or is absent, OpenCode goes on without it.
import { exec } from 'node:child_process'

const HOOK = ${JSON.stringify(hook)}
const TIMEOUT_MS = ${TIMEOUT_SECONDS * 1000}
const CHANGES = /^(?:edit|write|apply_patch|bash)$/

/** The call may have loaded a skill, failed in a way that a card knows, or written a card. */
const mattersAfterwards = (tool, args) =>
  tool === 'skill' ||
  tool === 'bash' ||
  (tool === 'read' && /skill\.md$/i.test(args?.filePath)) ||
  (CHANGES.test(tool) && /lesson-/i.test(args?.filePath ?? args?.patchText))

const run = (payload) =>
  new Promise((resolve) => {
    const child = exec(HOOK, { timeout: TIMEOUT_MS, windowsHide: true }, (_error, reply) => {
      try {
        resolve(JSON.parse(reply).hookSpecificOutput ?? {})
      } catch {
        resolve({})
      }
    })
    child.stdin?.on('error', () => {}).end(JSON.stringify(payload))
  })

export const SkillsManager = async ({ client, directory }) => {
  /** The last prompt of each conversation that has been given the best skills. */
  const prompts = new Map()
  const parents = new Map()
  let stopping

  const send = (event, session, more) =>
    run({ hook_event_name: event, session_id: session, cwd: directory, ...more })

  /** Only a subagent's conversation has one. */
  async function parentOf(id) {
    if (!parents.has(id)) {
      const session = await client.session.get({ path: { id } }).catch(() => {})
      parents.set(id, session?.data?.parentID)
    }
    return parents.get(id)
  }

  return {
    async 'chat.message'({ sessionID }, { parts }) {
      const typed = parts.filter((part) => part.type === 'text' && !part.synthetic)
      if (typed.length === 0 || (await parentOf(sessionID))) return
      const prompt = typed.map((part) => part.text).join('\n')
      const replies = prompts.has(sessionID) ? [] : [await send('SessionStart', sessionID)]
      prompts.set(sessionID, prompt)
      replies.push(await send('UserPromptSubmit', sessionID, { prompt }))
      const text = replies.flatMap((reply) => reply.additionalContext ?? []).join('\n\n')
      // Parts are sorted by id.
      const { id, messageID } = parts.at(-1)
      if (text) parts.push({ id: id + 'z', sessionID, messageID, type: 'text', synthetic: true, text })
    },

    async 'tool.execute.before'({ tool, sessionID }, { args }) {
      if (!CHANGES.test(tool)) return
      const reply = await send('PreToolUse', sessionID, { tool_name: tool, tool_input: args })
      if (reply.permissionDecision === 'deny') throw new Error(reply.permissionDecisionReason)
    },

    async 'tool.execute.after'({ tool, sessionID, args }, result) {
      if (!result || !mattersAfterwards(tool, args)) return
      const { exit, dir } = result.metadata ?? {}
      const { additionalContext } = await send(exit ? 'PostToolUseFailure' : 'PostToolUse', sessionID, {
        tool_name: tool,
        tool_input: args,
        prompt: prompts.get(sessionID),
        skill_folder: dir,
        ...(exit ? { error: 'Exit code ' + exit + '\n' + result.output } : { tool_response: result.output }),
      })
      if (additionalContext) result.output += '\n\n<skills-manager>\n' + additionalContext + '\n</skills-manager>'
    },

    async event({ event: { type, properties } }) {
      const id = properties?.sessionID
      if (type === 'session.compacted') prompts.delete(id)
      if (type === 'session.idle' && !parents.get(id)) stopping = send('Stop', id)
    },

    dispose: () => stopping,
  }
}
`
