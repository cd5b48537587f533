import { expect, test } from 'vitest'
import { Walk } from './support/walk.ts'

/** Among all the commands, a short walk seldom gets far in any one direction. */
const FOCUS = {
  tools: /^(?:targets|skills\.(?:add|adopt|eject)|presets\.create|doctor)/,
  sources: /^(?:skills\.(?:add|remove)|updates|incoming|sync|zones|files|cards|history|trash|log)/,
  trials: /^(?:skills\.(?:add|remove|eject)|targets\.switch|proposals|trials|releases|projects|log)/,
  tidying: /^(?:tools\.tidy|skills\.(?:add|keepOne|eject)|targets\.switch|presets|log)/,
  teams: /^(?:skills\.(?:add|rename)|incoming|sync|zones\.approve|cards|releases|targets\.switch)/,
  everything: /./,
}

test.each(Object.entries(FOCUS))(
  'commands and edits by hand, mixed at random, lose nothing: %s',
  async (_, focus) => {
    const walk = new Walk(1, focus)
    await walk.run(250)
    expect(walk.applied.size).toBeGreaterThan(5)
  },
)
