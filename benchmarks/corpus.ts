import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { Home } from '#support/home.ts'
import { referencePath } from '#support/reference.ts'

export const PUBLIC_SKILLS = referencePath('data/skills')

export const corpusDescription = fs.existsSync(PUBLIC_SKILLS)
  ? 'public skills, with all their files, and more grown from them'
  : 'generated skills of 7 KB (no public skills beside the checkout)'

function publicSkills() {
  const folders = fs
    .readdirSync(PUBLIC_SKILLS, { recursive: true, encoding: 'utf8' })
    .filter((file) => basename(file) === 'SKILL.md')
    .map((file) => join(PUBLIC_SKILLS, dirname(file)))
    .sort()
  return folders.filter(
    (folder) => !folders.some((other) => other.startsWith(`${folder}/`) || folder.startsWith(`${other}/`)),
  )
}

export function copyWritable(from: string, to: string) {
  fs.mkdirSync(to, { recursive: true })
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    if (entry.isDirectory()) copyWritable(join(from, entry.name), join(to, entry.name))
    else fs.writeFileSync(join(to, entry.name), fs.readFileSync(join(from, entry.name)))
  }
}

export function randomFrom(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1) >>> 1
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647
}

/** Words as frequent as in prose: a few very common, most rare. */
const generatedText = (random: () => number, words: number) =>
  Array.from({ length: words }, () => `w${Math.floor(30_000 ** random()).toString(36)}ord`).join(' ')

function partsOf(folder: string) {
  const text = fs.readFileSync(join(folder, 'SKILL.md'), 'utf8')
  const [head, ...sections] = text.split(/^(?=#{1,3} )/m)
  return { folder, text, head, sections }
}
type Original = ReturnType<typeof partsOf>

/** About half of the sections give way to other skills', and a few words are new, as in a real new skill. */
function grownText({ head, sections }: Original, allSections: string[], random: () => number) {
  const other = () => allSections[Math.floor(random() * allSections.length)]
  const body = sections.map((section) => (random() < 0.5 ? section : other()))
  const description = head.replace(/^description: ["']?(?=\w)/m, `$&${generatedText(random, 3)} `)
  return `${description}${body.join('')}\n${generatedText(random, 20)}\n`
}

/** Equal files would be kept only once in the snapshots. */
function makeFilesDistinct(folder: string, index: number) {
  for (const entry of fs.readdirSync(folder, { recursive: true, withFileTypes: true }))
    if (entry.isFile())
      fs.appendFileSync(
        join(entry.parentPath, entry.name),
        `${index.toString(2)}\n`.replaceAll('0', ' ').replaceAll('1', '\t'),
      )
}

function writeGenerated(folder: string, random: () => number, words: number) {
  const [description, body] = [generatedText(random, 30), generatedText(random, words)]
  fs.mkdirSync(folder, { recursive: true })
  fs.writeFileSync(
    join(folder, 'SKILL.md'),
    `---\nname: ${basename(folder)}\ndescription: ${description}\n---\n\n${body}\n`,
  )
}

/** Skills of one file of about 1 KB. */
export function smallCorpusOf(count: number): string {
  const folder = new Home().mkdir('skills')
  for (let index = 0; index < count; index++)
    writeGenerated(join(folder, `skill-${index}`), randomFrom(index), 100)
  return folder
}

/** Writes `count` skills into `folder`: first the public ones, then others of the same size grown from them. */
export function writeCorpus(folder: string, count: number) {
  const originals = fs.existsSync(PUBLIC_SKILLS) ? publicSkills().map(partsOf) : []
  const allSections = originals.flatMap(({ sections }) => sections)
  for (let index = 0; index < count; index++) {
    const original = originals[index % originals.length]
    const name = `${original ? basename(original.folder).toLowerCase().slice(0, 50) : 'skill'}-${index}`
    const entry = join(folder, name, 'SKILL.md')
    const random = randomFrom(index)
    if (original) {
      copyWritable(original.folder, dirname(entry))
      const isGrown = index >= originals.length
      if (isGrown) makeFilesDistinct(dirname(entry), index)
      const text = isGrown ? grownText(original, allSections, random) : original.text
      fs.writeFileSync(entry, text.replace(/^name:.*/m, `name: ${name}`))
    } else {
      writeGenerated(dirname(entry), random, 1000)
    }
  }
}

export const SIZES = [1000, 10_000]
export const counted = (count: number) => count.toLocaleString('en')

/** What takes many seconds at the larger size runs once there. */
export const roundsAt = (count: number, runs: number) => (count === SIZES[0] ? runs : 1)

const written = new Map<number, string>()

/** A folder of `count` skills, which the benchmarks share and must not change. */
export function corpusOf(count: number): string {
  if (!written.has(count)) {
    written.set(count, new Home().mkdir('skills'))
    writeCorpus(written.get(count), count)
  }
  return written.get(count)
}
