import assert from 'node:assert/strict'
import fs from 'node:fs'
import { join, relative } from 'node:path'
import { fileURLToPath } from 'node:url'
import { corpusOf, counted, roundsAt, SIZES, smallCorpusOf } from './corpus.ts'
import { median, type Row } from './measure.ts'
import { settleDisk, TOOLS, Workplace } from './workplace.ts'

export const SKILLS_CLI = fileURLToPath(new URL('../node_modules/skills/bin/cli.mjs', import.meta.url))

// The least that any program must do, with no reading, checking or recording.
const RAW_ADD = `
  const fs = require('node:fs'), [source, library, ...folders] = process.argv.slice(1)
  fs.cpSync(source, library, { recursive: true })
  for (const folder of folders) {
    fs.mkdirSync(folder)
    for (const name of fs.readdirSync(library)) fs.symlinkSync(library + '/' + name, folder + '/' + name, 'junction')
  }`
const RAW_UNLINK = `
  const fs = require('node:fs')
  for (const folder of process.argv.slice(1))
    for (const name of fs.readdirSync(folder)) fs.unlinkSync(folder + '/' + name)`

interface Corpus {
  count: number
  source: string
  kind: 'small' | 'real-size'
}

type Rows = Record<'add' | 'list' | 'unlink', Row & { target: { faster: number } }>

function timeOurs({ count, source }: Corpus, { add, list, unlink }: Rows, firstList: Row, listings: number) {
  const place = new Workplace()
  settleDisk()
  add.ours.push(place.ours('add', source, '--yes', '--tool', ...TOOLS))
  settleDisk()
  firstList.ours.push(place.ours('list'))
  place.assertLinked(count)
  settleDisk()
  for (let turn = 0; turn < listings; turn++) list.ours.push(place.ours('list'))
  assert.ok(place.printedLines > count)
  unlink.ours.push(place.ours('unapply', '--tool', ...TOOLS))
  assert.ok(place.hasLinks(0))
  return place
}

/** What a stopped baseline had yet to copy and link. Its lock file stays short, which only makes it faster. */
function finishInstalling({ home, toolFolders }: Workplace, source: string) {
  const installed = home.mkdir('.agents/skills')
  fs.cpSync(source, installed, { recursive: true, force: false })
  for (const folder of toolFolders) {
    fs.mkdirSync(folder, { recursive: true })
    for (const name of new Set(fs.readdirSync(installed)).difference(new Set(fs.readdirSync(folder))))
      fs.symlinkSync(relative(folder, join(installed, name)), join(folder, name), 'junction')
  }
}

function timeTheirs({ count, source }: Corpus, { add, list, unlink }: Rows) {
  const place = new Workplace()
  const run = (row: Rows['add'], ...args: string[]) => {
    // It rewrites its lock file for every skill, so at the larger size it would run for many minutes.
    const limit =
      count === SIZES[0] || row === list ? undefined : Math.ceil(median(row.ours) * row.target.faster)
    const took = place.node([SKILLS_CLI, ...args], limit)
    row.theirs.push(took)
    row.stopped = took >= (limit ?? Infinity)
  }
  settleDisk()
  run(add, 'add', source, '-g', '-y', '--skill', '*', '--agent', ...TOOLS)
  if (add.stopped) finishInstalling(place, source)
  else assert.ok(place.hasLinks(count))
  settleDisk()
  run(list, 'list', '-g')
  assert.ok(place.printedLines > count)
  run(unlink, 'remove', '--all', '-g')
  assert.ok(unlink.stopped || place.hasLinks(0))
  return place
}

function floorRows({ count, source }: Corpus, { add, unlink }: Rows, runs: number): Row[] {
  const rawAdd: Row = { ...add, work: 'Its floor: a bare start, the copy and the links', ours: [] }
  const rawUnlink: Row = { ...unlink, work: 'Its floor: a bare start and the unlinking', ours: [] }
  for (let round = 0; round < runs; round++) {
    const place = new Workplace()
    const library = place.home.path('.skills-manager/skills')
    settleDisk()
    rawAdd.ours.push(place.node(['-e', RAW_ADD, source, library, ...place.toolFolders]))
    assert.ok(place.hasLinks(count))
    settleDisk()
    rawUnlink.ours.push(place.node(['-e', RAW_UNLINK, ...place.toolFolders]))
    place.remove()
  }
  return [rawAdd, rawUnlink]
}

function benchCorpus(corpus: Corpus, runs: number): Row[] {
  const row = (work: string, baseline: string, faster: number) => ({
    work,
    baseline,
    ours: [],
    theirs: [],
    target: { faster },
  })
  const skills = `${counted(corpus.count)} ${corpus.kind} skills`
  const rows: Rows = {
    add: row(`Add ${skills} and link them to three tools`, '`skills add`', 10),
    list: row(`List ${skills}`, '`skills list -g`', 6),
    unlink: row(`Unlink ${skills} from three tools`, '`skills remove --all -g`', 20),
  }
  const firstList: Row = { ...rows.list, work: 'The first list, which compares the new skills', ours: [] }
  for (let round = 0; round < roundsAt(corpus.count, runs); round++) {
    timeOurs(corpus, rows, firstList, runs).remove()
    timeTheirs(corpus, rows).remove()
  }
  const [rawAdd, rawUnlink] = corpus.count === SIZES[0] ? floorRows(corpus, rows, runs) : []
  return [rows.add, rawAdd, firstList, rows.list, rows.unlink, rawUnlink].filter(Boolean)
}

/** Whole commands, each a new process, with the two programs taking turns. */
export function benchLibrary(runs: number, sizes: number[]): Row[] {
  return sizes.flatMap((count) => [
    ...(count === SIZES[0] ? benchCorpus({ count, source: smallCorpusOf(count), kind: 'small' }, runs) : []),
    ...benchCorpus({ count, source: corpusOf(count), kind: 'real-size' }, runs),
  ])
}
