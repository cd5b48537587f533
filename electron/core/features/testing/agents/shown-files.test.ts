import { expect, test } from 'vitest'
import { decodeText } from '#core/foundation/disk/text.ts'
import { createMask } from '#core/foundation/secrets/mask.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { startCore } from '#support/core.ts'
import { shownBytes } from './shown-files.ts'

const GBK = {
  密码: 'c3dcc2eb',
  口令: 'bfdac1ee',
  密钥: 'c3dcd4bf',
  令牌: 'c1eec5c6',
  '：': 'a3ba',
  是: 'cac7',
  用: 'd3c3',
}

const inGbk = (text: string): Buffer =>
  Buffer.from(
    Object.entries(GBK).reduce(
      (done, [word, hex]) => done.replaceAll(word, Buffer.from(hex, 'hex').toString('latin1')),
      text,
    ),
    'latin1',
  )

test.each([
  ['密码=Ab12cd', 'Ab12cd'],
  ['密码：Orbit-77xQzk', 'Orbit-77xQzk'],
  ['口令是 hunter22', 'hunter22'],
  ['"密钥": "q7Zr2LmX9vB4"', 'q7Zr2LmX9vB4'],
  ['令牌:\n  q7Zr2LmX9vB4', 'q7Zr2LmX9vB4'],
  ['密码 = "correct horse"', 'horse'],
])('%j, saved as GBK, reaches no model', (line, secret) => {
  const { context, home } = startCore()
  const bytes = inGbk(`# Notes\n${line}\nLast line\n`)
  const shown = shownBytes(createMask(context).hide, 'notes.txt', bytes).toString('latin1')
  expect(shown).not.toContain(secret)

  // SKILL.md and cards are read as UTF-8, which loses the label.
  const text = decodeText(bytes)
  const { hide, restore } = createMask(context)
  for (const hidden of [hide(text), new SkillSecrets(context, home.mkdir('skill')).hide(text)]) {
    expect(hidden).not.toContain(secret)
    expect(hidden).toContain('Last line')
  }
  expect(restore(hide(text))).toBe(text)
})

test('GBK without a secret, and a binary file, are shown as they are', () => {
  const { hide } = createMask(startCore().context)
  const text = inGbk('用用python3 run.py\n')
  // A word that is hidden for its unreadable label is not taken for a secret elsewhere.
  hide(decodeText(text))
  for (const bytes of [text, Buffer.concat([Buffer.from('8950ffff00ffff', 'hex'), Buffer.from('IHDR12ab')])])
    expect(shownBytes(hide, 'file', bytes)).toEqual(bytes)
})
