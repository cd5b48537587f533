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

const adapterFor = (handler: string): string => `${PRELUDE}import json, os
# Moving the descriptor also catches what libraries and child processes print.
answer = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
sys.stdout = sys.stderr
folder = sys.argv.pop()
args = json.loads(sys.stdin.buffer.read())
CONTEXT_NAMES = ("context", "ctx")
class Context(dict):
    request_id = os.environ.get("SKILL_REQUEST_ID")
    def run_prompt(self, given=""):
        import urllib.request as web
        if "SKILL_MODEL_URL" not in os.environ:
            raise RuntimeError("run_prompt needs executor.model: true in the manifest.")
        text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        try:
            return web.build_opener(web.ProxyHandler({})).open(os.environ["SKILL_MODEL_URL"], text.encode()).read().decode()
        except web.HTTPError as error:
            raise RuntimeError(error.read().decode()) from None
context = Context(request_id=Context.request_id)
def extras_for(function):
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    code = getattr(function, "__code__", None)
    names = code.co_varnames[1:code.co_argcount + code.co_kwonlyargcount] if code else ()
    return {name: context for name in names if name in CONTEXT_NAMES}
def awaited(value):
    if not hasattr(value, "__await__"):
        return value
    import asyncio
    return asyncio.run(value)
${handler}
output = awaited(handler(args, **extras_for(handler)))
answer.write(json.dumps(output, ensure_ascii=False, allow_nan=False).encode("utf-8", "backslashreplace"))
answer.close()
`

const FUNCTION_HANDLER = `sys.path.insert(0, folder)
from handler import handler`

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

/** The command that gives the JSON on stdin to the folder's function or class, and prints its answer. */
export const pythonCommand = async (
  ctx: Pick<LightContext, 'env'>,
  folder: string,
  isClass = false,
): Promise<string[]> => [
  interpreterOf(ctx),
  ...FLAGS,
  adapterFor(isClass ? (await import('./python-class.ts')).CLASS_HANDLER : FUNCTION_HANDLER),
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
