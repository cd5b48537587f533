import { join } from 'node:path'
import { Refusal } from '#shared/errors.ts'
import { WINDOWS } from '#core/foundation/base/platform.ts'
import type { Context, LightContext } from '#core/foundation/context/context.ts'
import { errorCode } from '#core/foundation/disk/locate.ts'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { runTool } from '#core/foundation/processes/start.ts'

const CHECK_LIMIT_MS = 20_000

/** `-c` puts the working folder first, where a skill's own `json.py` would stand in for Python's. */
const PRELUDE = `import sys
sys.path[:] = [each for each in sys.path if each]
`

const ADAPTER = `${PRELUDE}import json, os
# Moving the descriptor also catches what libraries and child processes print.
answer = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
sys.stdout = sys.stderr
sys.path.insert(0, sys.argv.pop())
args = json.loads(sys.stdin.buffer.read())
from handler import handler
output = handler(args)
if hasattr(output, "__await__"):
    import asyncio
    output = asyncio.run(output)
answer.write(json.dumps(output, ensure_ascii=False, allow_nan=False).encode("utf-8", "backslashreplace"))
answer.close()
`

const LIST_MISSING = `${PRELUDE}from importlib import metadata
for name in sys.argv[1:]:
    try:
        metadata.distribution(name)
    except metadata.PackageNotFoundError:
        if name not in getattr(sys, "stdlib_module_names", ()):
            print(name)
`

export const interpreterOf = ({ env }: Pick<LightContext, 'env'>): string =>
  env.SKILLS_MANAGER_PYTHON || (WINDOWS ? 'python' : 'python3')

/** No `__pycache__`, and UTF-8 whatever the locale. */
const FLAGS = ['-B', '-X', 'utf8', '-c']

/** The command that gives the JSON on stdin to `handler(args)` in the folder's handler.py, and prints its answer. */
export const pythonCommand = (ctx: Pick<LightContext, 'env'>, folder: string): string[] => [
  interpreterOf(ctx),
  ...FLAGS,
  ADAPTER,
  folder,
]

/** The packages that requirements.txt asks for on every system, by name. */
export function requirementsIn(folder: string): string[] {
  const file = join(folder, 'requirements.txt')
  const text = textIfAny(file) ?? ''
  const names = text.split(/\r\n?|\n/).flatMap((whole) => {
    const line = whole.replace(/(?:^|\s)#.*/, '').trim()
    const name = /#egg=([\w.-]+)/.exec(line) ?? /^([a-z\d][\w.-]*)\s*(?:$|[[(<>=!~@\\])/i.exec(line)
    return name?.[1] && !line.includes(';') && !name[1].endsWith('.whl') ? [name[1]] : []
  })
  return [...new Set(names)]
}

/** Asks Python which of them it lacks. It runs none of the skill's code, and installs nothing. */
export async function missingRequirements(
  ctx: Pick<LightContext, 'env'> & Partial<Pick<Context, 'job'>>,
  folder: string,
): Promise<string[]> {
  const names = requirementsIn(folder)
  if (names.length === 0) return []
  const command = interpreterOf(ctx)
  // A handler sees no PYTHONPATH either.
  const env = Object.fromEntries(Object.entries(ctx.env).filter(([name]) => !name.startsWith('PYTHON')))
  const options = { env, timeout: CHECK_LIMIT_MS, signal: ctx.job?.signal }
  const { stdout, stderr, code } = await runTool([command, ...FLAGS, LIST_MISSING, ...names], options).catch(
    (error: unknown) => {
      ctx.job?.throwIfCancelled()
      if (errorCode(error) === 'ENOENT') throw new Refusal('error.noProgram', { command })
      throw new Refusal('error.pythonCheck', { command, cause: errorCode(error) ?? '' })
    },
  )
  if (code === 0) return String(stdout).split(/\s+/).filter(Boolean)
  throw new Refusal('error.pythonCheck', { command, cause: stderr.trim().split('\n').at(-1) ?? '' })
}
