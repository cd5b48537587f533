import { expect, test } from 'vitest'
import { withFrontMatterValue, withYamlValue } from './set-field.ts'

test.each([
  ['name: a\n', 'name: a\nmetadata:\n  version: "1.10"\n'],
  ['description: |\n  Two\n\n  lines\n', 'description: |\n  Two\n\n  lines\nmetadata:\n  version: "1.10"\n'],
  [
    'metadata:\n    by: me # who\n\n# Next\nname: a\n',
    'metadata:\n    by: me # who\n    version: "1.10"\n\n# Next\nname: a\n',
  ],
  ["metadata:\n  version: '1.0'  # now\nname: a\n", "metadata:\n  version: '1.10'  # now\nname: a\n"],
  ['metadata:\n  version:\n  by: me\n', 'metadata:\n  version: "1.10"\n  by: me\n'],
  ['metadata:\n  tags:\n    - a\nname: a\n', 'metadata:\n  tags:\n    - a\n  version: "1.10"\nname: a\n'],
  ['metadata: # none\nname: a\n', 'metadata: # none\n  version: "1.10"\nname: a\n'],
  ['metadata: {by: me}\n', 'metadata: {"version":"1.10", by: me}\n'],
  [
    'metadata:\n  {\n    "a": {"b": 1},\n  }\n',
    'metadata:\n  {"version":"1.10", \n    "a": {"b": 1},\n  }\n',
  ],
  [
    'description: Use: now\nmetadata：\n  version: 1\n',
    'description: Use: now\nmetadata: \n  version: "1.10"\n',
  ],
])('a version is set in %j', (before, after) => {
  const page = (block: string) => `---\n${block}---\nversion: 0\n`
  expect(withFrontMatterValue(page(before), ['metadata', 'version'], '1.10')).toBe(page(after))
})

test('a value that spans lines is replaced whole, and one in the way is left', () => {
  expect(withYamlValue('name: >\n  old\nx: 1', ['name'], 'new')).toBe('name: new\nx: 1')
  expect(withYamlValue('metadata: text\n', ['metadata', 'version'], '1')).toBeUndefined()
})
