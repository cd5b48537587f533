// A hook's script hands a prompt to the MCP server of the same client, which saves starting Node. Both ends are here.
//
// Claude Code's own `mcp_tool` hooks would need no script. But they report an error on every prompt while the server is
// switched off, absent or older, and before 2.1.118 they make it ignore the whole settings file, our guard included.
import { closeSync, constants, existsSync, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs'
import { Socket } from 'node:net'
import { join } from 'node:path'
import { remove } from '#core/foundation/disk/remove.ts'
import { leftByDeadProcesses } from '#core/foundation/disk/process-folder.ts'
import type { Paths } from '#core/foundation/disk/paths.ts'
import { runTool } from '#core/foundation/processes/start.ts'

/**
 * The launcher's end, where `$1` is `hook`, `$2` the tool, and `$node` and `$hook` answer whatever the server does not.
 * Whoever creates `reply` has the pipes, which serve once. Each is first opened both ways, so that nothing waits for a
 * dead server. The subshell takes the SIGPIPE. The reply is a plain file, because an agent's sandbox may let it write to
 * a pipe.
 */
export const ASK_SERVER = String.raw`line=$SKILLS_MANAGER_HOME/state/prompts/$PPID-$2
  if [ "$1" = hook ] && [ -p "$line/done" ]; then
    sent=$(cat)
    case $sent in *'"UserPromptSubmit"'*) (
      set -C && true >"$line/reply" && set +C &&
        exec 3<>"$line/ask" 4>"$line/ask" 3<>"$line/done" 5<"$line/done" 3<"$line/reply" &&
        printf '%s\n%s\000' "$hook" "$sent" >&4 && read -r _ <&5 && IFS= read -r reply <&3 && printf %s "$reply"
    ) 2>/dev/null && exit ;; esac
    printf %s "$sent" | "$node" "$hook" "$2"
    exit
  fi`

/** Gets the hook program that the launcher would start, and its input. `undefined` leaves the answer to that program. */
type Answerer = (program: string, input: Uint8Array) => Promise<string | undefined>

async function requestFrom(pipe: Socket): Promise<Buffer> {
  const chunks: Buffer[] = []
  for await (const chunk of pipe as AsyncIterable<Buffer>) {
    chunks.push(chunk)
    if (chunk.at(-1) === 0) break
  }
  return Buffer.concat(chunks).subarray(0, -1)
}

async function serveOnce(folder: string, answer: Answerer): Promise<void> {
  const [ask, done, replyFile] = [join(folder, 'ask'), join(folder, 'done'), join(folder, 'reply')]
  for (const pipe of [ask, done]) remove(pipe)
  await runTool(['mkfifo', ask, done], { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } })
  // Open both ways, a pipe neither waits for its other end nor ends with it.
  const asking = new Socket({ fd: openSync(ask, constants.O_RDWR), writable: false }).unref()
  const ending = openSync(done, constants.O_RDWR | constants.O_NONBLOCK)
  try {
    remove(replyFile)
    const request = await requestFrom(asking)
    // No hook has asked. The file is made here, so that none takes the pipes while they are replaced.
    if (!existsSync(replyFile)) return writeFileSync(replyFile, '')
    const end = request.indexOf('\n')
    const reply = await answer(request.toString('utf8', 0, end), request.subarray(end + 1))
    if (reply !== undefined) writeFileSync(replyFile, `${reply}\n`)
    writeSync(ending, '\n')
  } finally {
    asking.destroy()
    closeSync(ending)
  }
}

/** The server's end. It serves the hooks of the process that started it, until it ends or something fails. */
export async function servePromptLine({ state }: Paths, tool: string, answer: Answerer): Promise<never> {
  const root = join(state, 'prompts')
  const folder = join(root, `${process.ppid}-${tool}`)
  for (const left of leftByDeadProcesses(root)) remove(left)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  writeFileSync(join(folder, 'reply'), '')
  // Some programs that copy a home stop at a pipe, so none is left behind.
  process.once('exit', () => remove(folder))
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(signal, () => {
      remove(folder)
      process.kill(process.pid, signal)
    })
  for (;;) await serveOnce(folder, answer)
}
