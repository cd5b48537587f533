import { expect, test } from 'vitest'
import { categorise } from './category.ts'
import { parseSkill } from './document.ts'
import { siblingsNamedIn } from './siblings.ts'

const parse = (text: string | Buffer) => parseSkill(Buffer.from(text), 'folder', 'SKILL.md')
const findingsOf = (text: string | Buffer) =>
  parse(text).findings.map(({ line, said }) => `${said.code}:${line}`)

test.each([
  ['description: "Quoted: with a colon"', 'Quoted: with a colon'],
  ["description: 'It''s quoted'", "It's quoted"],
  ['description: "Tab\\there"', 'Tab\there'],
  ['description: |\n  One\n\n  Two', 'One\n\nTwo'],
  ['description: >\n  One\n\n  Two words', 'One\nTwo words'],
  ['description: Starts here\n  and goes on', 'Starts here and goes on'],
  ['description:\n  On the next line', 'On the next line'],
  ['description: Plain # a comment', 'Plain'],
  ['description: See https://example.com/a#b', 'See https://example.com/a#b'],
  ['description: 2025-01-02', '2025-01-02'],
  ['description: trailing   \n\n# a comment\n\nlicense: MIT', 'trailing'],
])('valid YAML reads as YAML does: %j', (line, description) => {
  expect(parse(`---\nname: a\n${line}\n---\nBody`)).toMatchObject({ description, body: 'Body', findings: [] })
})

test.each([
  ['description: @team reviews', '@team reviews', 'finding.notStrictYaml:3'],
  ['description: Ends with a colon:', 'Ends with a colon:', 'finding.notStrictYaml:3'],
  ['description: Use when: x\n  and when y', 'Use when: x and when y', 'finding.notStrictYaml:3'],
  ['description: first\ndescription: second', 'second', 'finding.notStrictYaml:4'],
  ['description: *bold* text', '*bold* text', 'finding.notStrictYaml:3'],
  ['description:no space', 'no space', 'finding.noSpace:3'],
  ['description：　全角', '全角', 'finding.wideColon:3'],
])('a slip reads as it was meant, with its line: %j', (line, description, finding) => {
  const text = `---\nname: a\n${line}\n---\nBody`
  expect(parse(text)).toMatchObject({ name: 'a', description })
  expect(findingsOf(text)).toEqual([finding])
})

test('unclosed front matter does not swallow the body up to a later rule', () => {
  const text = '---\nname: a\ndescription: b\n\n# Title\n\nProse.\n\n---\n\nMore.\n'
  expect(parse(text)).toMatchObject({ description: 'b', body: expect.stringContaining('Prose.') })
  expect(findingsOf(text)).toEqual(['finding.notClosed:1'])
})

test.each(['---js', '--- js', '---JS', '---javascript', '---toml'])(
  '%s front matter is never run',
  (opening) => {
    const text = `${opening}\n{ description: (globalThis.ran = 'yes') }\n---\nBody`
    expect(findingsOf(text)).toEqual(['finding.notYaml:1'])
    expect(globalThis).not.toHaveProperty('ran')
  },
)

test('aliases that expand without bound are a finding', () => {
  const levels = Array.from(
    { length: 12 },
    (_, n) => `l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`).join()}]`,
  )
  const text = `---\nname: a\ndescription: b\nl0: &l0 [x]\n${levels.join('\n')}\n---\n`
  expect(parse(text)).toMatchObject({
    description: 'b',
    findings: [{ said: { code: 'finding.notStrictYaml' } }],
  })
})

test('a legacy encoding gives no garbled text', () => {
  const gbk = Buffer.concat([
    Buffer.from('---\nname: a\ndescription: '),
    Buffer.from('b4fac2eb', 'hex'),
    Buffer.from('\n---\n'),
  ])
  expect(parse(gbk)).toMatchObject({ name: 'a', description: '' })
  expect(findingsOf(gbk)).toEqual(['finding.notUtf8:1'])
})

test('the version and the manual-only switch are read', () => {
  const text =
    '---\nname: a\ndescription: b\ndisable-model-invocation: true\nmetadata:\n  version: 2.10\n---\n'
  expect(parse(text)).toMatchObject({ version: '2.10', manualOnly: true })
})

test('siblings are the folders one level above the skill', () => {
  const text = 'See ../shared-part/a.md, [x](../公共/b.md) and ../plain. Not ../../far/c.md or a.../b.'
  expect(siblingsNamedIn(text)).toEqual(['shared-part', '公共', 'plain'])
  expect(siblingsNamedIn(text, 1)).toEqual(['far'])
})

test.each([
  ['pytest-patterns', 'Write tests for Python code', 'testing'],
  ['k8s-deploy', 'Ships a service', 'devops'],
  ['会议纪要', '整理会议并分配任务', 'productivity'],
  ['pandas-pro', 'Performs DataFrame operations. Use for joins, type conversion and pivots.', 'data'],
  ['rdkit', 'Cheminformatics toolkit for molecular structures', 'science'],
  ['data-scientist', 'Applies data science to experiments', 'data'],
  ['报销', '核对发票并整理财务记录', 'business'],
  ['deck', 'Makes slides. Not for Kubernetes, Docker or Terraform.', 'productivity'],
  ['zzz', 'Nothing familiar', 'other'],
])('%s is categorised', (name, description, category) => expect(categorise(name, description)).toBe(category))
