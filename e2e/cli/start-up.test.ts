import { expect, test } from 'vitest'
import { cliFor } from '#support/cli.ts'
import { Home } from '#support/home.ts'

// Electron loads some modules by itself, so this notes what our code asks for.
const KEEP_LOADED_CODE = `const asked = new Set(), { prototype } = require('node:module'), load = prototype.require
prototype.require = function (name) {
  asked.add(name)
  return load.call(this, name)
}
const { getBuiltinModule } = process
process.getBuiltinModule = (name) => (asked.add(name), getBuiltinModule(name))
process.on('exit', () => {
  const fs = require('node:fs')
  const built = Object.keys(require.cache).filter((file) => file.endsWith('.cjs'))
  fs.writeFileSync('built-in', [...asked].join())
  fs.writeFileSync('loaded', built.map((file) => fs.readFileSync(file, 'utf8')).join())
})`

test('everyday commands that read no skill load neither the YAML parser nor the means to start a program', () => {
  const home = new Home()
  home.write('probe.cjs', KEEP_LOADED_CODE)
  const { ok } = cliFor(home, { NODE_OPTIONS: '--require ./probe.cjs' })
  const loadsParser = (...args: string[]) => {
    ok(...args)
    return home.read('loaded').includes('YAMLParseError')
  }
  home.mkdir('.claude')

  expect(loadsParser('add', home.skill('source/deploy'))).toBe(true)
  expect(loadsParser('switch', 'on', 'deploy', '--tool', 'claude-code')).toBe(false)
  expect(home.read('built-in')).toContain('node:crypto')
  expect(home.read('built-in')).not.toContain('worker_threads')
  expect(loadsParser('list')).toBe(false)
  expect(home.read('built-in')).not.toContain('child_process')
  ok('list')
  expect(home.read('built-in')).not.toContain('node:crypto')
})
