// A hook's script hands a prompt to the MCP server of the same client, which saves starting Node. Both ends are here.
//
// Claude Code's own `mcp_tool` hooks would need no script. But they report an error on every prompt while the server is
// switched off, absent or older, and before 2.1.118 they make it ignore the whole settings file, our guard included.
import { constants, mkdirSync, openSync, writeFileSync } from 'node:fs'
import { Socket } from 'node:net'
import { join } from 'node:path'
import { remove } from '#core/foundation/disk/remove.ts'
import { leftByDeadProcesses } from '#core/foundation/disk/process-folder.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'
import { runTool } from '#core/foundation/processes/start.ts'

/**
 * The launcher's end, where `$1` is `hook`, `$2` the tool, and `$node` and `$hook` answer whatever the server does not.
 * Whoever creates `taken` has the pipes, which serve once. Each is first opened both ways, so that nothing waits for a
 * dead server. The subshell takes the SIGPIPE.
 */
export const ASK_SERVER = String.raw`line=$SKILLS_MANAGER_HOME/state/prompts/$PPID-$2
  if [ "$1" = hook ] && [ -p "$line/reply" ]; then
    sent=$(cat)
    case $sent in *'"UserPromptSubmit"'*) (
      set -C && true >"$line/taken" && set +C &&
        exec 3<>"$line/ask" 4>"$line/ask" 3<>"$line/reply" 5<"$line/reply" 3>&- &&
        printf '%s\n%s\000' "$hook" "$sent" >&4 && IFS= read -r reply <&5 && printf %s "$reply"
    ) 2>/dev/null && exit ;; esac
    printf %s "$sent" | "$node" "$hook" "$2"
    exit
  fi`

/** Gets the hook program that the launcher would start, and its input. `undefined` leaves the answer to that program. */
type Answerer = (program: string, input: Uint8Array) => Promise<string | undefined>

/** Open both ways, it neither waits for the other end nor ends with it. */
const openPipe = (path: string, readable: boolean): Socket =>
  new Socket({ fd: openSync(path, constants.O_RDWR), readable, writable: !readable }).unref()

async function requestFrom(pipe: Socket): Promise<Buffer> {
  const chunks: Buffer[] = []
  for await (const chunk of pipe as AsyncIterable<Buffer>) {
    chunks.push(chunk)
    if (chunk.at(-1) === 0) break
  }
  return Buffer.concat(chunks).subarray(0, -1)
}

async function serveOnce(folder: string, answer: Answerer): Promise<void> {
  const pipes = [join(folder, 'ask'), join(folder, 'reply')] as const
  for (const pipe of pipes) remove(pipe)
  await runTool(['mkfifo', ...pipes], { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } })
  const [asking, replying] = [openPipe(pipes[0], true), openPipe(pipes[1], false)]
  try {
    remove(join(folder, 'taken'))
    const request = await requestFrom(asking)
    const end = request.indexOf('\n')
    const reply = await answer(request.toString('utf8', 0, end), request.subarray(end + 1))
    if (reply !== undefined) await new Promise((resolve) => void replying.write(`${reply}\n`, resolve))
  } finally {
    for (const pipe of [asking, replying]) pipe.destroy()
  }
}

/** The server's end. It serves the hooks of the process that started it, until it ends or something fails. */
export async function servePromptLine({ state }: Paths, tool: string, answer: Answerer): Promise<never> {
  const root = join(state, 'prompts')
  const folder = join(root, `${process.ppid}-${tool}`)
  for (const left of leftByDeadProcesses(root)) remove(left)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  writeFileSync(join(folder, 'taken'), '')
  // Some programs that copy a home stop at a pipe, so none is left behind.
  process.once('exit', () => remove(folder))
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(signal, () => {
      remove(folder)
      process.kill(process.pid, signal)
    })
  for (;;) await serveOnce(folder, answer)
}
