import { stringify } from 'yaml'
import type { Home } from './home.ts'

export interface RunnableSkill {
  /** Laid over a manifest whose one input is the optional text `text`. */
  manifest?: Record<string, unknown>
  /** Laid over `{ command: [node, handler.cjs], writes: false }`. */
  executor?: Record<string, unknown>
  /** The body of an async function of `input`. What it returns is printed as JSON. */
  handler?: string
  files?: Record<string, string>
}

/** Writes a runnable skill named after the path's last part, and returns its folder. It still has to be added. */
export function writeRunnable(
  home: Home,
  path: string,
  { manifest, executor, handler = 'return { msg: input.text ?? "ok" }', files = {} }: RunnableSkill = {},
) {
  const name = path.split('/').at(-1)
  const whole = {
    name,
    description: `Use for ${name} tasks.`,
    version: '1.0.0',
    inputs: [{ name: 'text', type: 'string' }],
    executor: { command: ['node', 'handler.cjs'], writes: false, ...executor },
    ...manifest,
  }
  home.write(`${path}/manifest.yaml`, stringify(whole))
  home.write(
    `${path}/handler.cjs`,
    `const handle = async (input) => {\n${handler}\n}
handle(JSON.parse(require('node:fs').readFileSync(0, 'utf8'))).then((output) => {
  if (output !== undefined) console.log(JSON.stringify(output))
})\n`,
  )
  for (const [file, text] of Object.entries(files)) home.write(`${path}/${file}`, text)
  // A release may have written its version there.
  return home.has(`${path}/SKILL.md`) ? home.path(path) : home.skill(path)
}

/** The trigger and input of a skill that restarts one of two hosts. */
export const RESTART = {
  trigger: { keywords: ['reboot', '重启'], patterns: ['reboot (?<host>\\S+)'], domain: 'ops', priority: 1 },
  inputs: [{ name: 'host', type: 'string', required: true, enum: ['web-1', 'web-2'] }],
  replies: { success: 'Done: {msg}' },
}
