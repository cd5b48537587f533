import type { Context } from '#core/foundation/context/context.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import { runGit } from '#core/foundation/git/run-git.ts'

/** What git needs so as not to ask again. It is only ever in memory. */
export interface SignIn {
  args: string[]
  env: Environment
}

const HELPER = `!f() { test "$1" != get || printf '%s\\n' "$SKILLS_MANAGER_SIGN_IN"; }; f`

/** Has git ask once for the password that its error says it lacked. `undefined` if it was SSH that lacked one. */
export async function signIn(ctx: Context, url: string, { message }: Error): Promise<SignIn | undefined> {
  const asking = URL.parse(/could not read \w+ for '([^']+)'/.exec(message)?.[1] ?? '')
  if (!asking) return undefined
  const own = String(await runGit(ctx, ['ls-remote', '--get-url', '--', url])).trim()
  // After a redirection, the password is for another server.
  const server = URL.parse(own)?.origin === asking.origin ? own : asking.origin
  const answer = String(await runGit(ctx, ['credential', 'fill'], `url=${server}\n\n`))
  return {
    args: ['-c', `credential.${asking.origin}.helper=${HELPER}`],
    env: { SKILLS_MANAGER_SIGN_IN: answer.match(/^(?:username|password)=.*/gm)?.join('\n') },
  }
}
