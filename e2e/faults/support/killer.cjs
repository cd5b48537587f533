// Loaded ahead of a program, this sends it SIGKILL at its KILL_AT-th fault point, and names the point on stderr.
// There is a point before each change to the disk and each commit, inside the calls that make several changes,
// and at the exit. So the moment after one change is the point before the next.
// With KILL_FROM, the count starts at the first point whose name holds that text. KILL_NOW stops the clock.
const fs = require('node:fs')
const Sqlite = require('better-sqlite3')

const real = { ...fs }
let left = Number(process.env.KILL_AT)
let isCounting = !process.env.KILL_FROM
if (process.env.KILL_NOW) Date.now = () => Number(process.env.KILL_NOW)

function point(what, halfway) {
  isCounting ||= what.includes(process.env.KILL_FROM)
  if (!isCounting || --left !== 0) return
  halfway?.()
  real.writeSync(2, `killed ${what}\n`)
  process.kill(process.pid, 'SIGKILL')
}

const exists = (path) => real.lstatSync(path, { throwIfNoEntry: false }) !== undefined
const half = (bytes) => Buffer.from(bytes).subarray(0, bytes.length / 2)

/** For each call, whether it changes anything. */
const CHANGES = {
  appendFileSync: () => true,
  chmodSync: () => true,
  copyFileSync: () => true,
  cpSync: () => true,
  mkdirSync: (path) => !exists(path),
  openSync: (_, flags) => /[wa]/.test(flags),
  renameSync: () => true,
  rmdirSync: () => true,
  symlinkSync: () => true,
  unlinkSync: () => true,
  writeFileSync: () => true,
}

/** What a call of several system calls leaves when it is cut short. */
const HALFWAY = {
  copyFileSync: (from, to) => real.writeFileSync(to, half(real.readFileSync(from))),
  writeFileSync: (path, bytes) => real.writeFileSync(path, half(bytes)),
}

let isNested = false
for (const [name, changes] of Object.entries(CHANGES)) {
  fs[name] = (...args) => {
    if (isNested || !changes(...args)) return real[name](...args)
    const what = `${name} ${args[0]}`
    isNested = true
    try {
      point(`before ${what}`)
      if (HALFWAY[name]) point(`inside ${what}`, () => HALFWAY[name](...args))
      if (name === 'cpSync') args[2] = { ...args[2], filter: (path) => !point(`inside cpSync at ${path}`) }
      return real[name](...args)
    } finally {
      isNested = false
    }
  }
}

fs.unlink = (path, done) => {
  point(`before unlink ${String(path)}`)
  real.unlink(path, done)
}

const statement = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'))
const { run } = statement
statement.run = function (...args) {
  const commits =
    this.source === 'COMMIT' || !(this.database.inTransaction || this.source.startsWith('BEGIN'))
  if (commits) point(`before ${this.source.slice(0, 60)} in ${this.database.name}`)
  return run.apply(this, args)
}

process.on('exit', () => point('at the exit'))
