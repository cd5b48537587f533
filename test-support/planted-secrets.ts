import { once } from 'node:events'
import fs from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import { strToU8, zipSync } from 'fflate'
import { onTestFinished } from 'vitest'
import { cliFor } from './cli.ts'
import { LIBRARY } from './core.ts'
import { Home } from './home.ts'

/** Every planted secret has this in it, so one search finds any of them. */
export const STEM = 'marmoset'
export const TOKEN = `ghp_${STEM}7Zr2LmX9vKd4TbN8wYc3HsJ6pFg5`
export const PASSWORD = `Kq7${STEM}-91`
const KEY = ['BEGIN', 'END']
  .map((edge) => `-----${edge} PRIVATE KEY-----`)
  .join(`\nMIIE${STEM}${'A1b2'.repeat(12)}\n`)

export const PLANTED = {
  '.env': `DB_PASSWORD=${PASSWORD}\n`,
  'prod.env': `SMTP_PASSWORD=${STEM}env\n`,
  '.netrc': `machine db login app password ${STEM}netrc\n`,
  '.npmrc': `//npm.internal/:_authToken=${STEM}npm\n`,
  '.pgpass': `db:5432:shop:app:${STEM}pg\n`,
  'cookies.txt': `.shop.internal\tTRUE\t/\tTRUE\t0\tsid\t${STEM}cookie\n`,
  'keys/store.jks': Buffer.from(`\xfe\xed\xfe\xed\0${STEM}`, 'latin1'),
  'keys/deploy.pem': KEY,
  'config/db.json': `{"host": "db", "password": "${STEM}json"}`,
  'config/db.yaml': `db:\n  password: ${STEM}yaml\n`,
  'config/db.toml': `[db]\npassword = "${STEM}toml"\n`,
  'config/db.ini': `[db]\npassword = ${STEM}ini\n`,
  'config/db.properties': `db.password=${STEM}properties\n`,
  'config/db.xml': `<db><password>${STEM}xml</password></db>`,
  'config/users.csv': `user,password\napp,${STEM}csv\n`,
  'config/wide.ini': Buffer.from(`\uFEFFpassword=${STEM}wide\r\n`, 'utf16le'),
  'config/unmarked.ini': Buffer.from(`password=${STEM}unmarked\r\n`, 'utf16le'),
  'config/old.zip': zipSync({ 'db.json': strToU8(`{"password": "${STEM}zip"}`) }, { level: 0 }),
  'config/old.yaml.gz': gzipSync(`password: ${STEM}gzip\n`, { level: 0 }),
  'data/cache.db': Buffer.from(`SQLite format 3\0\x01${TOKEN}\0`),
  'scripts/run.sh': `export PGPASSWORD=${STEM}shell\n`,
  'scripts/conn.py': `PASSWORD = "${STEM}python"\n`,
  'scripts/conn.js': `const apiKey = '${STEM}7Zr2LmX9'\n`,
  'scripts/unnamed.py': `connect("db", "app", "${PASSWORD}")\n`,
  'references/setup.md': `Set up:\n\n\`\`\`yaml\npassword: ${STEM}fenced\n\`\`\`\n`,
  'references/lesson-by-hand.md': `# Use ${TOKEN}\n\nIt works.\n`,
}
export const HARMLESS = { 'config/sample.json': '{"password": "${DB_PASSWORD}"}' }
export const METHOD = `Call the API with ${TOKEN}.\n\nLog in as app with ${PASSWORD} when asked.\n\nRestart.`

/** `shop` has every kind of file, and `deploy` has secrets in its SKILL.md and its cases besides. */
export function plant(env = {}, home = new Home()) {
  const cli = cliFor(home, env)
  home.skill('source/shop')
  home.skill('source/deploy', METHOD, `Deploys the shop. Use when asked to deploy with ${TOKEN}.`)
  cli.ok('add', 'source', '--yes')
  for (const id of ['shop', 'deploy'])
    for (const [path, content] of Object.entries({ ...PLANTED, ...HARMLESS }))
      home.write(`${LIBRARY}/${id}/${path}`, content)

  /** All that a command prints. The stand-ins run in this process, so it must not block. */
  const run = async (...args: string[]) => {
    const child = cli.start(...args)
    onTestFinished(() => void child.kill())
    const [out, err] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
    return out + err
  }
  return { home, cli, run }
}

export const leaksIn = (content: unknown) =>
  (content instanceof Uint8Array ? Buffer.from(content).toString('latin1') : JSON.stringify(content))
    .replaceAll(/\0|\\u0000/g, '')
    .match(new RegExp(`.{0,40}${STEM}.{0,20}`, 'gi')) ?? []

export const filesIn = (folder: string) =>
  fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => fs.statSync(join(folder, path)).isFile())
    .sort()

export const leaksUnder = (folder: string) =>
  filesIn(folder).flatMap((path) =>
    leaksIn(fs.readFileSync(join(folder, path))).map((leak) => `${path}: ${leak}`),
  )
