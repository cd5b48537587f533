import { expect, test } from 'vitest'
import { ELSEWHERE, SCRIPT } from './script.ts'
import { commandIn, COMMANDS } from './table.ts'

test('the benchmark times every command', () => {
  const scripted = SCRIPT.flatMap((step) => (typeof step === 'string' ? (commandIn(step) ?? step) : []))
  expect(new Set([...scripted, ...Object.keys(ELSEWHERE)])).toEqual(new Set(COMMANDS.keys()))
})
