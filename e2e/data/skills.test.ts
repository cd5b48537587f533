import fs from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { startCore } from '#support/core.ts'
import { checkOddSkills } from '#support/odd-skills.ts'
import { readTable, referencePath } from '#support/reference.ts'

const filesIn = (folder: string) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort()

const contentOf = (folder: string) =>
  filesIn(folder).map((file) => [
    file,
    fs.statSync(join(folder, file)).mode,
    fs.readFileSync(join(folder, file), 'latin1'),
  ])

test('all 887 public skills import byte for byte but for paths that would break, and each is accounted for', async () => {
  const { act, call } = startCore()
  const source = fs.realpathSync(referencePath('data/skills'))
  const folders = filesIn(source)
    .filter((file) => file.endsWith('/SKILL.md'))
    .map((file) => join(source, dirname(file)))
  expect(folders).toHaveLength(887)

  const { changes, notices } = await act('skills.add', { source })

  const skills = new Map((await call('skills.list', {})).map((skill) => [skill.id, skill]))
  const reported = (code: string) =>
    notices.filter((notice) => notice.code === code).map(({ params }) => params)
  const whereabouts = new Map([
    ...changes.map(({ from, path }) => [from, path]),
    ...reported('notice.alreadyPresent').map(({ path, skill }) => [path, skills.get(skill).path]),
    ...reported('notice.nested').map(({ path, skill }) => {
      const parent = changes.find((change) => change.skill === skill)
      return [join(source, path), join(parent.path, relative(parent.from, join(source, path)))]
    }),
  ])
  expect(new Set(whereabouts.keys())).toEqual(new Set(folders))
  // Two name a file of their own by a path that works only in their repository or plugin.
  const respellings = {
    'lark-drive': ['../../skills/lark-drive/', ''],
    'planning-with-files': ['PLUGIN_ROOT}/templates', 'SKILL_DIR}/templates'],
  }
  for (const [from, to] of whereabouts) {
    const [before, after] = respellings[basename(from)] ?? ['', '']
    const expected = contentOf(from).map(([file, mode, text]) => [
      file,
      mode,
      file === 'SKILL.md' && before ? String(text).replaceAll(before, () => after) : text,
    ])
    expect(contentOf(to), from).toEqual(expected)
  }
  expect(skills.size).toBe(changes.length)

  // The quick reader for plain front matter must agree with a full YAML parser.
  for (const { id, path, name, description, findingCount } of skills.values()) {
    const fields = parse(fs.readFileSync(join(path, 'SKILL.md'), 'utf8').split(/^---\r?$/m)[1])
    expect([name, description, findingCount], id).toEqual([fields.name, fields.description.trim(), 0])
  }
  console.log(
    `${changes.length} added, ${reported('notice.alreadyPresent').length} identical, ${reported('notice.nested').length} nested`,
  )
})

test('every odd skill reads as expected', () => checkOddSkills(referencePath('data/odd-skills')))

test('every tool of the reference table has its folders', async () => {
  const { home, call } = startCore()
  const tools = await call('tools.list', {})
  for (const row of readTable('reference/tools.tsv')) {
    // The reference has the folder of Antigravity 1.
    const globalDirOf = row.id === 'antigravity' ? 'antigravity-1' : row.id
    expect({
      globalDir: tools.find(({ id }) => id === globalDirOf).globalDir,
      projectDir: tools.find(({ id }) => id === row.id).projectDir,
    }).toEqual({
      globalDir: row.global_skills_dir === '-' ? null : home.path(row.global_skills_dir.slice(1)),
      projectDir: row.project_skills_dir,
    })
  }
})
