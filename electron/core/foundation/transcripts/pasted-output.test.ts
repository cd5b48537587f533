import { expect, test } from 'vitest'
import { withoutPastedOutput } from './pasted-output.ts'

test.each([
  ['why?\nTypeError: x is undefined\n    at render (/app/cart.tsx:4:2)\n    at main (/app/a.js:1:1)', 'why?'],
  [
    'Traceback (most recent call last):\n  File "a.py", line 3\n    import stripe\nKeyError: 1\nfix it',
    'fix it',
  ],
  ['2026-03-01 10:00:01 INFO postgres started\r\n2026-03-01 10:00:02 ERROR redis is down', ''],
  ['npm ERR! code E404\nnpm ERR! not found\n\nSet up a private registry.', 'Set up a private registry.'],
  ['看看\nsrc/main.rs:9:20: error: no value', '看看'],
])('%j leaves %j', (prompt, typed) => {
  expect(withoutPastedOutput(prompt).trim()).toBe(typed)
})

test.each([
  'My build fails with error CS0246: no such type. How do I read the binary log?',
  'Make this faster:\n\n```go\nfunc sum(xs []int) int {\n\treturn 0\n}\n```',
  'Two things.\n- Error handling is missing\n- Tests are slow',
])('a request stays whole: %j', (prompt) => {
  expect(withoutPastedOutput(prompt)).toBe(prompt)
})
