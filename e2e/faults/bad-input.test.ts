import { execFileSync } from 'node:child_process'
import { appendFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { remove } from '#core/foundation/disk/remove.ts'
import { writeClaudeTurn } from '../../test-support/captures.ts'
import { cliFor } from '../../test-support/cli.ts'
import { LIBRARY, startCore } from '../../test-support/core.ts'
import { Home, skillText } from '../../test-support/home.ts'

const MEMORY_CAP = 400_000_000
/** A command that hangs, or that needs more memory than the cap, is ended and fails. */
const CAPPED = ['timeout', '-s', 'KILL', '90', 'prlimit', `--data=${MEMORY_CAP}`]

const level = (at: number) => `l${at + 1}: &l${at + 1} [${Array(9).fill(`*l${at}`).join(', ')}]\n`
const ALIAS_BOMB = `l0: &l0 [x]\n${Array.from({ length: 12 }, (_, at) => level(at)).join('')}`

type Spoil = (path: string) => unknown
const SPOILED: Record<string, { spoil: Spoil; said: RegExp }> = {
  pipe: { spoil: (path) => execFileSync('mkfifo', [path]), said: /not a plain file/ },
  loop: {
    spoil: (path) => execFileSync('ln', ['-s', path, path]),
    said: /does not exist|not a plain file|leads back/,
  },
  huge: {
    // Sparse, so it takes no room on the disk.
    spoil: (path) => [appendFileSync(path, '{'), truncateSync(path, MEMORY_CAP + 1)],
    said: /larger than [\d.]+ MB/,
  },
}

function plant(home: Home, path: string, spoil: Spoil) {
  home.mkdir(`${path}/..`)
  remove(home.path(path))
  spoil(home.path(path))
}

describe.runIf(process.platform === 'linux')('under a memory cap', () => {
  test.each(Object.entries(SPOILED))(
    'whichever file it is, it is skipped or refused: %s',
    async (_, { spoil, said }) => {
      const { home, addSkills, close } = startCore()
      await addSkills('sound', 'spoiled')
      close()
      const { run, json } = cliFor(home, {}, CAPPED)
      const inSkills = [
        'references/lesson-a.md',
        'references/LESSONS.md',
        'manifest.yaml',
        'agents/openai.yaml',
      ]
      for (const path of [
        '.claude/skills/entry/SKILL.md',
        ...inSkills.map((file) => `${LIBRARY}/spoiled/${file}`),
        '.claude/settings.json',
        '.claude.json',
        '.claude/plugins/installed_plugins.json',
        '.codex/config.toml',
        '.agents/.skill-lock.json',
        '.claude/projects/a/b.jsonl',
        'cases/evals/evals.json',
        'cases/evals/triggers.json',
        'given.md',
        'given.zip',
      ])
        plant(home, path, spoil)
      home.write('cases/SKILL.md', skillText('cases'))

      expect(json('list').map(({ id }) => id)).toEqual(expect.arrayContaining(['sound', 'spoiled']))
      expect(json('card', 'list', 'spoiled')).toEqual([])
      expect(run('top').code).toBe(0)
      for (const [args, cause] of [
        [['connect', 'claude-code', '--yes'], said],
        [['revise', 'sound', '--file', 'given.md', '--reason', 'A test', '--yes'], said],
        [['test', 'trigger', './cases', '--offline'], said],
        [['test', 'behavior', './cases', '--runs', '.'], /evals\.json/],
        [['add', './given.zip'], /given\.zip/],
      ] as const) {
        const { code, out, err } = run(...args)
        expect([args[0], code, out + err]).toEqual([args[0], 1, expect.stringMatching(cause)])
        expect(out + err).not.toMatch(/unexpected/i)
      }
    },
  )

  test('alias bombs, deep nesting and runs of one character end in findings', () => {
    const home = new Home()
    const runs = ['`', '../', '<!--', '[', ' ', '\n'].map((piece) => piece.repeat(150_000))
    const manifest = 'name: bomb\nexecutor:\n  command: [node, handler.js]\n'
    home.write('source/bomb/SKILL.md', `---\nname: bomb\ndescription: Grows.\n${ALIAS_BOMB}---\n`)
    home.write('source/bomb/manifest.yaml', manifest + ALIAS_BOMB)
    home.write('source/bomb/tests/triggers.yaml', `${ALIAS_BOMB}cases: *l12\n`)
    home.write('source/bomb/tests/behavior/a.yaml', `${ALIAS_BOMB}prompt: *l12\n`)
    home.write('source/deep/SKILL.md', `---\nname: deep\ndescription: ${'['.repeat(15_000)}\n---\n`)
    home.write(
      'source/long/SKILL.md',
      skillText('long', `## Output\n${runs.map((run) => `${run}[a](b.md)`).join('\n')}`),
    )
    home.write('source/blank/SKILL.md', `---\nname: blank\n${'\n'.repeat(4_000_000)}x`)
    const { run, json } = cliFor(home, {}, CAPPED)

    expect(json('add', './source', '--yes').status).toBe('applied')
    const findings = JSON.parse(run('lint', 'bomb', 'deep', 'long', 'blank', '--json').out)
    const saidOf = (file: string) =>
      findings
        .filter(({ path }) => path.endsWith(file))
        .map(({ message }) => message)
        .join()
    expect(saidOf('bomb/SKILL.md')).toContain('YAML')
    expect(saidOf('deep/SKILL.md')).toContain('YAML')
    expect(saidOf('blank/SKILL.md')).toContain('does not end within')
    for (const args of [
      ['trust', 'bomb', '--yes'],
      ['test', 'trigger', 'bomb', '--offline'],
      ['test', 'behavior', 'bomb', '--runs', '.'],
    ]) {
      const { code, out, err } = run(...args)
      expect([code, out + err]).toEqual([1, expect.stringContaining('Excessive alias count')])
    }
  })

  test('a transcript is read past a line of 100 MB', () => {
    const home = new Home()
    home.skill('.claude/skills/alpha')
    const path = writeClaudeTurn(home, Date.now(), [{ tool: 'Skill', input: { skill: 'alpha' } }])
    const turn = readFileSync(path)
    writeFileSync(path, `{"type":"user","text":"${'x'.repeat(100_000_000)}"}\n`)
    appendFileSync(path, turn)
    expect(cliFor(home, {}, CAPPED).json('scan')).toMatchObject({ newUses: 1, skipped: [] })
    remove(path)
  })

  test('--file takes what a shell hands over, but not without end', () => {
    const home = new Home()
    const { ok } = cliFor(home)
    ok('add', home.skill('source/sound'))
    const save = (command: string) =>
      cliFor(home, {}, [...CAPPED, 'bash', '-c', `"$@" --file <(${command})`, 'bash']).run(
        'file',
        'save',
        'sound',
        'notes.md',
      )
    expect(save('echo Kept').code).toBe(0)
    expect(save('yes')).toMatchObject({ code: 1, err: expect.stringContaining('larger than 5 MB') })
    expect(home.read(`${LIBRARY}/sound/notes.md`)).toBe('Kept\n')
  })
})
