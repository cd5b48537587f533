// The user's own npm does the fetching: it knows their registries and tokens, checks integrity and keeps a cache.
import { join } from 'node:path'
import { z } from 'zod'
import { Refusal } from '#shared/errors.ts'
import { parseJson } from '#shared/json.ts'
import { message } from '#shared/messages.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hashFile } from '#core/foundation/disk/hash-file.ts'
import { listFolder } from '#core/foundation/disk/locate.ts'
import { abridge, textIfAny } from '#core/foundation/disk/text.ts'
import { isOffline, isOnThisMachine } from '#core/foundation/network/http.ts'
import { runProgram } from '#core/foundation/processes/run-program.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'
import { extractArchive } from './archive.ts'
import type { Fetched } from './fetch.ts'

const MAX_SECONDS = 600
const NAME = /^(?:@[a-z\d][\w.~-]*\/)?[a-z\d][\w.~-]*$/i
/** A version, a range or a tag. npm would read anything else as a folder, a file or a repository, and build it. */
const VERSION = /^(?!\.)(?!.*\.(?:tgz|tar|tar.gz)$)[\w.^~<>=|*+ -]+$/i

const packageSchema = z.object({
  version: z.string(),
  skills: z
    .array(z.union([z.string(), z.object({ source: z.string() }).transform(({ source }) => source)]))
    .catch([]),
})
const failureSchema = z.object({ error: z.object({ summary: z.string().min(1) }) })

async function npm(ctx: Context, url: string, cwd: string, args: string[]): Promise<string> {
  const { code, stdout, stderr, timedOut } = await runProgram(ctx, {
    command: 'npm',
    // With a prefix, npm does not take a folder above this one for its project.
    args: ['--ignore-scripts', '--no-update-notifier', '--loglevel=error', `--prefix=${cwd}`, ...args],
    cwd,
    env: ctx.env,
    maxSeconds: MAX_SECONDS,
  })
  if (code === 0) return stdout
  const said = failureSchema.safeParse(parseJson(stdout)).data?.error.summary ?? stderr.trim()
  const cause = timedOut ? 'timed out' : abridge(said.split(' ').map(withoutCredentials).join(' '), 400)
  throw new Refusal('error.fetchFailed', { url, cause })
}

/** The options that keep npm to a registry on this machine, wherever that says its files are. */
async function offlineOptions(ctx: Context, url: string, cwd: string, name: string): Promise<string[]> {
  const setting = async (key: string) => (await npm(ctx, url, cwd, ['config', 'get', key])).trim()
  const scoped = name.startsWith('@') ? await setting(`${name.split('/')[0]}:registry`) : 'undefined'
  const registry = scoped === 'undefined' ? await setting('registry') : scoped
  if (!isOnThisMachine(registry)) throw new Refusal('error.offlineSource', { url })
  return [`--registry=${registry}`, '--replace-registry-host=always']
}

/** `url` is `npm:NAME`. Nothing is installed, so no script runs and no dependency comes along. */
export async function fetchPackage(
  ctx: Context,
  url: string,
  ref: string | null,
  folder: string,
): Promise<Fetched> {
  const name = url.slice('npm:'.length)
  if (!NAME.test(name) || !VERSION.test(ref ?? 'latest'))
    throw new Refusal('error.badPackage', { source: ref ? `${url}@${ref}` : url })
  await npm(ctx, url, folder, [
    'pack',
    '--json',
    '--no-dry-run',
    `--pack-destination=${folder}`,
    ...(isOffline(ctx.env) ? await offlineOptions(ctx, url, folder, name) : []),
    '--',
    `${name}@${ref ?? 'latest'}`,
  ])
  const tarball = listFolder(folder).find((each) => each.name.endsWith('.tgz'))?.name ?? ''
  const root = join(folder, 'package')
  const leftOut = await extractArchive(ctx, join(folder, tarball), root, { source: url, isWrapped: true })
  const described = packageSchema.safeParse(parseJson(textIfAny(join(root, 'package.json')) ?? '')).data
  const sources = described?.skills.filter((each) => !each.startsWith('.')).join(', ')
  const notices = sources ? [message('notice.packageRecommends', { source: url, sources })] : []
  const [revision, stamp] = [described?.version ?? null, hashFile(join(folder, tarball))]
  return { kind: 'npm', url, ref, revision, stamp, root, within: [''], leftOut, notices }
}
