import { chmodSync } from 'node:fs'
import { delimiter, dirname, extname, join, sep } from 'node:path'
import { causeOf, Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import type { CheckScript, Grade } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hashOf } from '#core/foundation/db/snapshots.ts'
import { isContent, isSecretFile } from '#core/foundation/disk/content.ts'
import { errorCode, listFolder } from '#core/foundation/disk/locate.ts'
import { newTempFolder, removingAfter } from '#core/foundation/disk/temp-folder.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { searchPath } from '#core/foundation/processes/find-program.ts'
import { supervise } from '#core/foundation/processes/supervise.ts'
import { withLineFeeds } from '#core/foundation/skill-text/line-endings.ts'
import { maskOf } from '#core/services/models/masked.ts'
import { isScript } from '#core/services/risks/scripts.ts'
import { interpreterOf } from '#core/features/runnable/execution/python.ts'
import { BARE_MINIMUM } from '#core/features/runnable/execution/workplace.ts'
import { changeText } from '../agents/shown-files.ts'
import type { Subject } from '../common/subject.ts'
import type { Attempt } from './attempt.ts'
import { isCaseFile } from './case-format.ts'
import { readFolder, writeFiles, type Files } from './files.ts'

const LIMITS = { seconds: 60, megabytes: 2048 }
const MAX_OUTPUT_BYTES = 1_000_000
const EVIDENCE_CHARACTERS = 600
/** The script or the machine is at fault, which says nothing about the skill. */
const CANNOT_RUN =
  /^ModuleNotFoundError: .*|(?<=^ {2}File .*\n.*\n(?:[ ^~]+\n)?)(?:Syntax|Indentation)Error: .*|Cannot find (?:module|package) .*/m

/** All that a script can reach by a relative path. It runs from these bytes, whatever happens to the skill meanwhile. */
export interface CheckCode extends CheckScript {
  files: Files
  digest: string
}

/**
 * The script's top folder, such as `evals/`, and the others that its code names, such as `scripts/`. The cases are
 * left out, so that editing one does not end the trust in it.
 */
export function readCheckCode({ path: root }: Subject, script: CheckScript): CheckCode {
  const folder = script.file.replace(/(?<=\/)[^]*|^[^/]*$/, '')
  const isWanted = (path: string): boolean =>
    path === script.file || !(isCaseFile(path) || isSecretFile(path))
  const files = readFolder(root, folder, isWanted)
  const others = new Set(
    listFolder(root).flatMap((child) => (child.isDirectory() && isContent(child.name) ? child.name : [])),
  )
  // A map's loop also visits what is added meanwhile, so the code in a named folder can name another.
  for (const [path, bytes] of files) {
    if (path !== script.file && !isScript(path, 0)) continue
    const words = new Set(decodeText(bytes).match(/[\p{L}\p{N}_-]+/gu))
    for (const name of others.intersection(words)) {
      others.delete(name)
      for (const [other, content] of readFolder(root, `${name}/`, isWanted)) files.set(other, content)
    }
  }
  const hashes = [...files].map(([path, bytes]) => [path, hashOf(bytes)])
  return { ...script, files, digest: hashOf(JSON.stringify(['script', root, script, hashes])) }
}

function programFor(ctx: Context, file: string): string[] {
  const extension = extname(file).toLowerCase()
  if (extension === '.py') return [interpreterOf(ctx)]
  if (/^\.[cm]?[jt]s$/.test(extension)) return ['node']
  return extension === '.sh' ? ['bash'] : []
}

/** Runs it in a copy of what the agent left, with the agent's answer as its input. Exit 0 is a pass. */
export async function runCheckScript(
  ctx: Context,
  { file, command, files: code }: CheckCode,
  { files, output }: Attempt,
): Promise<Pick<Grade, 'passed' | 'evidence'>> {
  if (!files) throw new Refusal('behavior.filesNotSaved', { file })
  return removingAfter(newTempFolder(ctx.env), async (scratch) => {
    const [work, skill] = [join(scratch, 'work'), join(scratch, 'skill')]
    writeFiles(work, files)
    // A shell takes a carriage return as part of the command.
    const saved = ([path, bytes]: [string, Buffer]) =>
      [path, /\.sh$/i.test(path) ? changeText(bytes, withLineFeeds) : bytes] as const
    writeFiles(skill, new Map([...code].map(saved)))
    for (const path of code.keys()) chmodSync(join(skill, path), 0o700)
    const words = [
      ...(command[0] === file ? programFor(ctx, file) : []),
      ...command.with(command.indexOf(file), join(skill, file)),
    ]
    const env = {
      ...Object.fromEntries(BARE_MINIMUM.map((name) => [name, ctx.env[name]])),
      PATH: searchPath(ctx.env).join(delimiter),
      PYTHONUTF8: '1',
      // Otherwise `python -m` would import what the agent left in the working folder.
      PYTHONSAFEPATH: '1',
      PYTHONPATH: [dirname(join(skill, file)), skill].join(delimiter),
      SKILL_DIR: skill,
      TMPDIR: scratch,
      TEMP: scratch,
    }
    const {
      stdout,
      stderr,
      code: status,
      exceeded,
    } = await supervise(words, {
      cwd: work,
      env,
      input: output,
      maxSeconds: LIMITS.seconds,
      limits: { memoryMb: LIMITS.megabytes, outputBytes: MAX_OUTPUT_BYTES },
      signal: ctx.job.signal,
    }).catch((error: unknown) => {
      const cause =
        errorCode(error) === 'ENOENT'
          ? message('error.noProgram', { command: words[0] ?? '' })
          : causeOf(error)
      throw new Refusal('behavior.scriptBroken', { file, cause })
    })
    ctx.job.throwIfCancelled()
    if (exceeded) throw new Refusal('behavior.scriptStopped', { file, ...LIMITS })
    // Masked before it is cut, since half a key looks like none.
    const shown = (text: string): string =>
      maskOf(ctx)
        .hide(text)
        .replaceAll(skill + sep, '')
        .replaceAll(work + sep, '')
        .trim()
        .slice(-EVIDENCE_CHARACTERS)
    // A file of the skill that it did not get, or looked for among the agent's.
    const ownPaths = [
      skill + sep,
      ...[...code.keys()].filter((path) => path.includes('/') && isScript(path, 0)),
    ]
    const lost = stderr.split('\n').find((line) => {
      const missing = line.replace(/^.*?: (?:line \d+: )?/, '')
      return /no such file/i.test(missing) && ownPaths.some((path) => missing.includes(path))
    })
    // A shell exits with 126 or 127 if it cannot start a program.
    const cause =
      status === 126 || status === 127 ? stderr : status !== 0 && (CANNOT_RUN.exec(stderr)?.[0] ?? lost)
    if (cause) throw new Refusal('behavior.scriptBroken', { file, cause: shown(cause) })
    return {
      passed: status === 0,
      evidence: shown(stdout + stderr) || `It exited with ${status ?? 'a signal'}.`,
    }
  })
}
