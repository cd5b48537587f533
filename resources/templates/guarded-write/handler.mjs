import { isUtf8 } from 'node:buffer'
import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'

// The only place that this skill writes to. Keep the list in step with the enum in manifest.yaml.
const FOLDER = join(homedir(), 'agent-notes')
const ALLOWED = ['notes.md', 'todo.md', 'scratch.md']

function write({ file, text, mode = 'append' }) {
  if (!ALLOWED.includes(file)) throw new Error(`Only these files may be written: ${ALLOWED.join(', ')}.`)
  if (typeof text !== 'string' || !text.trim()) throw new Error('There is no text to write.')
  if (!['append', 'replace'].includes(mode)) throw new Error('The mode must be append or replace.')

  const path = join(FOLDER, file)
  const backups = join(FOLDER, 'backups')
  const [found, foundBackups] = [path, backups].map((each) => fs.lstatSync(each, { throwIfNoEntry: false }))
  // A link of either kind would carry the write out of the folder.
  if (found && (!found.isFile() || found.nlink > 1)) throw new Error(`${path} is a link, or not a file.`)
  if (foundBackups && !foundBackups.isDirectory()) throw new Error(`${backups} is a link, or not a folder.`)
  if (found) fs.accessSync(path, fs.constants.W_OK)

  const before = found ? fs.readFileSync(path) : Buffer.alloc(0)
  if (mode === 'append' && (!isUtf8(before) || before.includes(0)))
    throw new Error(`${path} is not UTF-8, so adding to it would garble it.`)
  const newline = before.includes('\r\n') ? '\r\n' : '\n'
  const lines = `${text.replace(/\r?\n$/, '')}\n`.replaceAll(/\r?\n/g, newline)

  fs.mkdirSync(backups, { recursive: true })
  const stamp = `${new Date().toISOString().replaceAll(':', '-')}-${randomUUID().slice(0, 8)}`
  const backup = found ? join(backups, `${stamp}-${file}`) : null
  const fresh = { flag: 'wx', mode: found?.mode, flush: true }
  if (mode === 'append') {
    if (backup) fs.writeFileSync(backup, before, fresh)
    const isMidLine = before.length > 0 && before.at(-1) !== 0x0a
    fs.appendFileSync(path, isMidLine ? newline + lines : lines)
  } else {
    const draft = join(backups, `${stamp}.new`)
    fs.writeFileSync(draft, lines, fresh)
    // The file itself becomes the backup, with whatever was added to it a moment ago.
    if (backup) fs.renameSync(path, backup)
    fs.renameSync(draft, path)
  }
  return { path, backup }
}

try {
  console.log(JSON.stringify(write(await json(process.stdin))))
} catch (error) {
  console.log(JSON.stringify({ msg: error.message }))
  process.exitCode = 1
}
