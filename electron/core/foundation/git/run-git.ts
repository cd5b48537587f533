// The only place that starts git.
import { Refusal } from '#shared/errors.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { errorCode, isNearlyFull } from '#core/foundation/disk/locate.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { outputOf, runTool } from '#core/foundation/processes/start.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'

export const PROTOCOLS = ['https', 'http', 'ssh', 'git', 'file']

/** A repository's own config could name a program as its file monitor. Git for Windows stops at 260 characters unless told. */
const GIT = ['git', '-c', 'core.fsmonitor=false', '-c', 'core.longpaths=true']
const FOR_OUR_CLONES = [
  'core.hooksPath=/dev/null',
  // Otherwise a commit to `readme.md` that is built on a Mac changes `README.md`.
  'core.ignorecase=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'http.lowSpeedLimit=1',
  'http.lowSpeedTime=60',
].flatMap((setting) => ['-c', setting])

/** No terminal, password window or sign-in page. SSH is made to ask a program that always says no. */
const NO_QUESTIONS = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS: 'false',
  SSH_ASKPASS_REQUIRE: 'force',
  GCM_INTERACTIVE: 'never',
}

const CONNECTS = /^(?:fetch|ls-remote|push)$/

/** Inside a git hook, the first three would point git at another repository. */
const inheritedFrom = ({
  GIT_DIR: _dir,
  GIT_INDEX_FILE: _index,
  GIT_WORK_TREE: _tree,
  ELECTRON_RUN_AS_NODE: _node,
  ...rest
}: Environment): Environment => rest

/** Asks a quick question about the user's repository. `undefined` if git is absent or refuses. */
export const askGit = (env: Environment, cwd: string, args: string[]): string | undefined =>
  outputOf([...GIT, '--literal-pathspecs', ...args], { cwd, env: inheritedFrom(env) })

/** Refused a password, SSH would try an empty one, and a few of those lock an account. */
function sshWithoutPasswords({ env, paths }: Context): Environment {
  const own = env.GIT_SSH_COMMAND ?? askGit(env, paths.state, ['config', 'core.sshCommand']) ?? env.GIT_SSH
  const command = own?.trim() ?? 'ssh'
  return /^(?:\S*\/)?ssh(?: |$)/.test(command) ? { GIT_SSH_COMMAND: `${command} -o BatchMode=yes` } : {}
}

/** For anything that may be slow or remote. It uses the user's own settings and credentials. */
export async function runGit(
  ctx: Context,
  args: string[],
  input?: string | Uint8Array,
  { isStrangersUrl = false, asksNothing = ctx.job.isUnattended, secrets = {} as Environment } = {},
): Promise<Buffer> {
  const env = {
    ...inheritedFrom(ctx.env),
    ...secrets,
    LC_ALL: 'C',
    // Our list would override the user's rules, which by default keep a submodule from reading their disk.
    ...(isStrangersUrl ? { GIT_PROTOCOL_FROM_USER: '0' } : { GIT_ALLOW_PROTOCOL: PROTOCOLS.join(':') }),
    GIT_CEILING_DIRECTORIES: ctx.paths.root,
    // Only the command line can have a terminal on which git may ask for a password.
    ...(ctx.via !== 'cli' && { GIT_TERMINAL_PROMPT: '0' }),
    ...(asksNothing && NO_QUESTIONS),
    ...(asksNothing && args.some((each) => CONNECTS.test(each)) && sshWithoutPasswords(ctx)),
  }
  const options = { cwd: ctx.paths.state, env, input, signal: ctx.job.signal }
  const { stdout, stderr, code } = await runTool([...GIT, ...FOR_OUR_CLONES, ...args], options).catch(
    (error: unknown) => {
      ctx.job.throwIfCancelled()
      throw errorCode(error) === 'ENOENT' ? new Refusal('error.noGit') : error
    },
  )
  if (code === 0) return stdout
  ctx.job.throwIfCancelled()
  // Git often says only that it could not write.
  if (isNearlyFull(ctx.paths.state)) throw new Refusal('error.diskFull')
  const lines = stderr.split('\n').filter((line) => /^(?:fatal|error|remote|ssh)\b|^ ! /.test(line))
  throw new Refusal('error.git', {
    cause: withoutCredentials(lines.join(' ') || stderr.trim()).slice(0, 600),
  })
}

/** Git's own words, if `error` is a failure of git and not a cancellation or a full disk. */
export const gitCauseOf = (error: unknown) =>
  error instanceof Refusal && error.said.code === 'error.git' ? (error.said.params.cause ?? '') : undefined

/** Runs git in one of our bare repositories. */
export const gitIn = async (ctx: Context, gitDir: string, args: string[], input?: string | Uint8Array) =>
  String(await runGit(ctx, ['--git-dir', gitDir, ...args], input))

export const BARE = ['--quiet', '--bare', '--template=']
export const FETCH = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules']
