import fs from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Refusal } from '#shared/errors.ts'
import { startCore } from '#support/core.ts'
import type { Home } from '#support/home.ts'

const NAMES = ['a', 'b', 'c', '技能']
const FOLDERS = ['.claude/skills', '.cursor/skills', '.agents/skills', 'app/.claude/skills']
const TOOLS = ['claude-code', 'cursor', 'codex', 'cline']

const picks = fc.array(fc.nat(20), { minLength: 1, maxLength: 3 })
const where = { tools: fc.subarray(TOOLS, { minLength: 1 }), inProject: fc.boolean() }
const foreign = fc.record({
  step: fc.constant('foreign'),
  kind: fc.constantFrom(
    'skill',
    'skill',
    'twin',
    'twin',
    'folder',
    'file',
    'link',
    'neighbour',
    'dangling',
    'edit',
  ),
  folder: fc.constantFrom(...FOLDERS),
  name: fc.constantFrom(...NAMES),
})
const apply = fc.record({
  step: fc.constant('apply'),
  ...where,
  picks,
  mode: fc.constantFrom(undefined, 'link', 'copy'),
  onConflict: fc.constantFrom(undefined, 'skip', 'adopt', 'set-aside'),
})
const steps = fc.array(
  fc.oneof(
    { weight: 2, arbitrary: foreign },
    { weight: 4, arbitrary: apply },
    { weight: 2, arbitrary: fc.record({ step: fc.constant('adopt'), inProject: fc.boolean() }) },
    { weight: 2, arbitrary: fc.record({ step: fc.constant('unapply'), ...where }) },
    { weight: 1, arbitrary: fc.record({ step: fc.constant('remove'), picks }) },
    { weight: 1, arbitrary: fc.record({ step: fc.constantFrom('eject', 'fix') }) },
    { weight: 3, arbitrary: fc.record({ step: fc.constant('undo') }) },
  ),
  { minLength: 10, maxLength: 25 },
)

/** What a user, or another program, does in a tool's folder. Returns the bytes that must never be lost. */
function meddle(home: Home, { kind, folder, name }, serial: number): string[] {
  const path = `${folder}/${name}`
  const bytes = `user bytes ${serial}.`
  if (kind === 'edit')
    return fs.existsSync(home.path(path, 'SKILL.md'))
      ? (home.write(`${path}/note-${serial}`, bytes), [bytes])
      : []
  if (home.has(path)) return []
  if (kind === 'skill') home.skill(path, bytes)
  else if (kind === 'folder') home.write(`${path}/notes.txt`, bytes)
  else if (kind === 'file') home.write(path, bytes)
  else if (kind === 'link') home.link(path, home.skill(`dev/${serial}/${name}`, bytes))
  else {
    if (kind === 'twin') home.skill(path)
    else home.link(path, kind === 'neighbour' ? home.path('.agents/skills', name) : '/nowhere')
    return []
  }
  return [bytes]
}

/** Everything that the user can get at without undo: their folders, the library, and what the trash lists. */
async function reachableText({ home, call }) {
  const trashed = (await call('trash.list', {})).map(({ path }) => {
    const stats = fs.lstatSync(path)
    return stats.isDirectory()
      ? home.tree(path.slice(home.root.length))
      : stats.isFile() && fs.readFileSync(path, 'utf8')
  })
  return JSON.stringify([home.tree(), trashed])
}

async function commandFor({ home, call }, step, serial: number) {
  const project = step.inProject ? home.path('app') : undefined
  const managed = (await call('skills.list', {}))
    .filter(({ kind }) => kind === 'library' || kind === 'linked')
    .map(({ id }) => id)
    .sort()
  const ids = managed.length > 0 ? step.picks?.map((pick) => managed[pick % managed.length]) : undefined
  switch (step.step) {
    case 'apply':
      await call('presets.create', { name: `p${serial}`, ids })
      return [
        'targets.apply',
        { presets: [`p${serial}`], tools: step.tools, project, mode: step.mode, onConflict: step.onConflict },
      ]
    case 'adopt':
      return ['skills.adopt', { project }]
    case 'unapply':
      return ['targets.unapply', { tools: step.tools, project }]
    case 'remove':
      return ids ? ['skills.remove', { ids }] : ['doctor.fix', {}]
    default:
      return [{ eject: 'skills.eject', fix: 'doctor.fix', undo: 'log.undo' }[step.step], {}]
  }
}

test(
  'random steps among foreign files lose no byte, apply once, and undo exactly',
  { timeout: 600_000 },
  async () => {
    const seen = { applied: 0, blocked: 0, undone: 0 }

    const run = async (setup, plan) => {
      const core = startCore()
      const { home, call } = core
      await core.addSkills('a', 'b')
      home.git('app', 'init', '--template=')
      const userBytes: string[] = []
      // The tree before each operation, for as long as nobody else has touched the disk since.
      const treesBefore = new Map<number, object>()

      for (const [serial, step] of [...setup, ...plan].entries()) {
        if (step.step === 'foreign') {
          userBytes.push(...meddle(home, step, serial))
          treesBefore.clear()
          continue
        }
        const [name, input] = await commandFor(core, step, serial)
        const latest = (await call('log.list', {})).find(({ canUndo }) => canUndo)?.id
        const before = home.tree()
        const result = await call(name, { ...input, confirm: true }).catch((error) => {
          const mayRefuse = name === 'log.undo' && !treesBefore.has(latest) && error instanceof Refusal
          if (!mayRefuse) throw error
        })

        if (result?.status !== 'applied') expect(home.tree()).toEqual(before)
        else if (name !== 'log.undo') treesBefore.set(result.operation, before)
        else if (treesBefore.has(latest)) {
          expect(home.tree()).toEqual(treesBefore.get(latest))
          seen.undone++
        }
        if (result?.status === 'blocked') seen.blocked++
        if (result?.status === 'applied' && (name === 'targets.apply' || name === 'skills.adopt')) {
          expect((await call(name, { ...input, confirm: true })).status).toBe('unchanged')
          seen.applied++
        }
        const reachable = await reachableText(core)
        for (const bytes of userBytes) expect(reachable).toContain(bytes)
      }
      core.close()
    }

    await fc.assert(fc.asyncProperty(fc.array(foreign, { minLength: 4, maxLength: 10 }), steps, run), {
      seed: 20_261_231,
      numRuns: 100,
    })
    for (const count of Object.values(seen)) expect(count).toBeGreaterThan(20)
  },
)
