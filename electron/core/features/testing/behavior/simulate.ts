import { join } from 'node:path'
import { z } from 'zod'
import type { TestOptions } from '#shared/commands/testing.ts'
import { Refusal } from '#shared/errors.ts'
import type { BehaviorCase } from '#shared/model/testing.ts'
import { webToolsAmong } from '#core/foundation/clients/common/recipe.ts'
import { listFolder, realPath } from '#core/foundation/disk/locate.ts'
import { clip, decodeText, editableText } from '#core/foundation/disk/text.ts'
import { parseSkill, readEntryBytes } from '#core/foundation/skill-text/document.ts'
import { entryAmong } from '#core/foundation/skill-text/entry-file.ts'
import { walkTree } from '#core/foundation/trees/tree.ts'
import type { MockTool, Model } from '#core/services/models/model.ts'
import { isKeptFromModels, type GivenSkill } from '../agents/skill-copy.ts'
import { promptOf, turnsFor, type Attempt } from './attempt.ts'
import { plainPath } from './case-format.ts'
import { readInside, type Files } from './files.ts'

const SYSTEM =
  'You are a coding agent, working in the folder /work. Do the task with your tools, then give your final answer.'
const NOT_RUN = 'This is a simulation, so nothing ran and there is no output. Go on as if it had worked.'
const MAX_READ_CHARACTERS = 100_000

interface MockSkill {
  name: string
  description: string
  entry: string
  text: string
  /** By the path that the model sees, each file's path in `root`. */
  paths: Map<string, string>
  root: string
}

function mockSkill({ folder, name }: GivenSkill): MockSkill {
  const root = realPath(folder)
  const entryFile = entryAmong(root, listFolder(root))
  if (!entryFile) throw new Refusal('error.notASkillFolder', { path: folder })
  const bytes = readEntryBytes(join(root, entryFile))
  if (!bytes) throw new Refusal('behavior.largeEntry', { path: join(root, entryFile) })
  const shown = walkTree(root).filter(({ path, stats }) => stats.isFile() && !isKeptFromModels(path))
  const paths = new Map(shown.map(({ path }) => [`/skills/${name}/${path}`, path]))
  const { description } = parseSkill(bytes, name, entryFile)
  return { name, description, entry: `/skills/${name}/${entryFile}`, text: decodeText(bytes), paths, root }
}

function tool<Key extends string>(
  description: string,
  keys: Key[],
  run: (input: Record<Key, string>) => string,
): MockTool {
  const input = z.object(Object.fromEntries(keys.map((key) => [key, z.string()])))
  return { description, input, run: (given) => run(input.parse(given) as Record<Key, string>) }
}

const simulatedPath = (path: string): string => plainPath(path).replace(/^\/work\//, '')

/** Claude Code's tools, over files that exist only in `files`. */
function mockTools(
  files: Files,
  skills: MockSkill[],
  loaded: Set<string>,
  hide: Model['hide'],
): Record<string, MockTool> {
  const read = (path: string): string | undefined => {
    const key = simulatedPath(path)
    const pathIn = ({ paths, name }: MockSkill): string | undefined =>
      paths.get(key) ?? paths.get(plainPath(`/skills/${name}/${key}`))
    const skill = skills.find(pathIn)
    const own = skill && pathIn(skill)
    if (key === skill?.entry) loaded.add(skill.name)
    const bytes = files.get(key) ?? (skill && own ? readInside(skill.root, own) : undefined)
    return bytes && (editableText(bytes) ?? '[not text]')
  }
  const write = (path: string, text: string): string => {
    files.set(simulatedPath(path), Buffer.from(text))
    return `Wrote ${path}.`
  }
  return {
    Read: tool('Reads a file.', ['file_path'], ({ file_path }) =>
      clip(hide(read(file_path) ?? 'Error: no such file.', file_path), MAX_READ_CHARACTERS),
    ),
    Write: tool('Writes a file.', ['file_path', 'content'], ({ file_path, content }) =>
      write(file_path, content),
    ),
    Edit: tool(
      'Replaces text that occurs once in a file.',
      ['file_path', 'old_string', 'new_string'],
      (edit) => {
        const parts = read(edit.file_path)?.split(edit.old_string)
        return parts?.length === 2
          ? write(edit.file_path, parts.join(edit.new_string))
          : 'Error: that text does not occur exactly once in that file.'
      },
    ),
    Glob: tool(
      'Lists every file.',
      [],
      () =>
        [...files.keys(), ...skills.flatMap(({ paths }) => [...paths.keys()])].join('\n') ||
        'There are no files.',
    ),
    Bash: tool('Runs a shell command.', ['command'], () => NOT_RUN),
    ...(skills.length > 0 && {
      Skill: tool("Loads a skill's instructions.", ['skill'], ({ skill: name }) => {
        const skill = skills.find((each) => each.name === name)
        if (!skill) return 'Error: no such skill.'
        loaded.add(name)
        return `Base directory for this skill: /skills/${skill.name}\n\n${skill.text}`
      }),
    }),
  }
}

export async function simulate(
  model: Model,
  testCase: BehaviorCase,
  inputs: Files,
  given: GivenSkill[],
  options: TestOptions,
): Promise<Attempt> {
  const skills = given.map(mockSkill)
  const files = new Map(inputs)
  const called: string[] = []
  let pretended = false
  const skillsUsed = new Set<string>()
  const builtIn = mockTools(files, skills, skillsUsed, model.hide)
  // A tool that the case expects, such as an MCP server's, has to exist for the model to call it.
  const taken = new Set(['skill', ...Object.keys(builtIn).map((name) => name.toLowerCase())])
  const expected = [...(testCase.checks.tools ?? []), ...webToolsAmong(testCase.allowedTools)].filter(
    (name) => /^[\w-]{1,64}$/.test(name) && !taken.has(name.toLowerCase()),
  )
  const extra = expected.map((name): [string, MockTool] => [
    name,
    { description: `The ${name} tool.`, input: z.looseObject({}), run: () => NOT_RUN },
  ])
  const isAllowed = ([name]: [string, MockTool]): boolean =>
    name === 'Skill' || (testCase.allowedTools?.includes(name) ?? true)
  const tools = [...Object.entries(builtIn).filter(isAllowed), ...extra].map(
    ([name, mock]): [string, MockTool] => {
      const run: MockTool['run'] = (input) => {
        called.push(name)
        const result = mock.run(input)
        pretended ||= result === NOT_RUN
        return result
      }
      return [name, { description: mock.description, input: mock.input, run }]
    },
  )

  const listed = skills.map(({ name, description }) => `\n- ${name}: ${description}`).join('')
  const listing = listed
    ? `\n\nIf a skill fits the task, load it first with the Skill tool. Skills:${listed}`
    : ''
  const started = performance.now()
  const { text, finished, cost } = await model.act({
    system: SYSTEM + listing,
    prompt: promptOf(testCase),
    tools: Object.fromEntries(tools),
    maxTurns: turnsFor(testCase, options),
    maxSeconds: options.maxSeconds,
  })
  const checked = new Set(Object.keys(testCase.checks.files ?? {}).map(plainPath))
  return {
    output: text,
    tools: called,
    pretended,
    skillsUsed: [...skillsUsed],
    model: model.name,
    cost,
    seconds: (performance.now() - started) / 1000,
    ended: finished ? 'done' : 'turn-cap',
    error: null,
    files: new Map(
      [...files].filter(
        ([path, bytes]) => testCase.checks.script || checked.has(path) || bytes !== inputs.get(path),
      ),
    ),
  }
}
