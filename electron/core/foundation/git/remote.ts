import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { errorCode, isNearlyFull } from '#core/foundation/disk/locate.ts'
import { expandPath, type Environment } from '#core/foundation/disk/paths.ts'
import { isLoopback } from '#core/foundation/network/http.ts'
import { runTool } from '#core/foundation/processes/start.ts'

const PROTOCOLS = ['https', 'http', 'ssh', 'git', 'file']
const SCP_LIKE = /^(?:[^@/\s]+@)?([^:/\s]{2,}):(?!\/\/|:)/

/** A user name stays for SSH, where it is no secret and is needed. */
export const withoutCredentials = (text: string): string =>
  text.replaceAll(/\b(https?:\/\/)[^/\s]*@/gi, '$1').replaceAll(/\b(\w+:\/\/[^/\s:@]+):[^/\s]*@/g, '$1@')

export const looksLikeRemote = (typed: string): boolean =>
  /^[a-z][a-z\d+.-]+:(?:\/\/|:)/i.test(typed) || SCP_LIKE.test(typed)

export interface GitOptions {
  cwd?: string
  input?: string | Uint8Array
  env?: Environment
}

/** The one door to git for anything that may be slow or remote. It uses the user's own settings and credentials. */
export async function runGit(
  ctx: Context,
  args: string[],
  { cwd = ctx.paths.state, input, env }: GitOptions = {},
): Promise<Buffer> {
  ctx.job.throwIfCancelled()
  // Inside a git hook these would point git at another repository.
  const {
    GIT_DIR: _dir,
    GIT_INDEX_FILE: _index,
    GIT_WORK_TREE: _tree,
    ELECTRON_RUN_AS_NODE: _node,
    ...inherited
  } = ctx.env
  const settings = [
    'core.hooksPath=/dev/null',
    'core.fsmonitor=false',
    'gc.auto=0',
    'maintenance.auto=false',
    'http.lowSpeedLimit=1',
    'http.lowSpeedTime=60',
  ]
  const { stdout, stderr, code } = await runTool(
    'git',
    [...settings.flatMap((setting) => ['-c', setting]), ...args],
    {
      cwd,
      input,
      signal: ctx.job.signal,
      env: {
        ...inherited,
        LC_ALL: 'C',
        GIT_ALLOW_PROTOCOL: PROTOCOLS.join(':'),
        GIT_CEILING_DIRECTORIES: ctx.paths.root,
        // Only the command line can have a terminal on which git may ask for a password.
        ...(ctx.via !== 'cli' && { GIT_TERMINAL_PROMPT: '0' }),
        ...env,
      },
    },
  ).catch((error: unknown) => {
    ctx.job.throwIfCancelled()
    throw errorCode(error) === 'ENOENT' ? new Refusal('error.noGit') : error
  })
  if (code === 0) return stdout
  ctx.job.throwIfCancelled()
  // Git often says only that it could not write.
  if (isNearlyFull(ctx.paths.state)) throw new Refusal('error.diskFull')
  const lines = stderr.split('\n').filter((line) => /^(?:fatal|error|remote|ssh)\b|^ ! /.test(line))
  throw new Refusal('error.git', {
    cause: withoutCredentials(lines.join(' ') || stderr.trim()).slice(0, 600),
  })
}

function hostOf(url: string): string {
  return url.includes('://') ? (URL.parse(url)?.hostname ?? '') : (SCP_LIKE.exec(url)?.[1] ?? '')
}

/** Checks a remote before git sees it. Nothing that git or ssh could take for an option gets through. */
export async function remoteUrlOf(ctx: Context, typed: string): Promise<string> {
  const shown = withoutCredentials(typed)
  if (/^-|^(?:\w+:\/\/)?(?:[^/]*@)?(?:-|%2d)|\p{Cc}/iu.test(typed))
    throw new Refusal('error.looksLikeOption', { text: shown })
  const protocol = /^([a-z][a-z\d+.-]+):(?:\/\/|:)/i.exec(typed)
  if (protocol && (!PROTOCOLS.includes(protocol[1]?.toLowerCase() ?? '') || !protocol[0].endsWith('//'))) {
    throw new Refusal('error.badProtocol', { url: shown })
  }
  const url = looksLikeRemote(typed) ? typed : expandPath(ctx.paths.home, typed)
  if (ctx.env.SKILLS_MANAGER_OFFLINE === '1') {
    // The user's git may be set to fetch it from somewhere else.
    const actual = String(await runGit(ctx, ['ls-remote', '--get-url', '--', url])).trim()
    const isLocal = !looksLikeRemote(actual) || actual.startsWith('file://') || isLoopback(hostOf(actual))
    if (!isLocal) throw new Refusal('error.offlineSource', { url: shown })
  }
  return url
}
