import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { referencePath } from '#support/reference.ts'

export const PUBLIC_SKILLS = referencePath('data/skills')

export const corpusDescription = fs.existsSync(PUBLIC_SKILLS)
  ? 'public skills, with all their files, repeated under new names'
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

/** Words as frequent as in prose: a few very common, most rare. */
function generatedText(seed: number, words: number) {
  let state = seed + 1
  const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647
  return Array.from({ length: words }, () => `w${Math.floor(30_000 ** random()).toString(36)}ord`).join(' ')
}

/** Writes `count` skills with distinct names into `folder`. */
export function writeCorpus(folder: string, count: number) {
  const originals = fs.existsSync(PUBLIC_SKILLS) ? publicSkills() : []
  for (let index = 0; index < count; index++) {
    const original = originals[index % originals.length]
    const name = `${original ? basename(original).toLowerCase().slice(0, 50) : 'skill'}-${index}`
    const entry = join(folder, name, 'SKILL.md')
    if (original) {
      copyWritable(original, dirname(entry))
      fs.writeFileSync(entry, fs.readFileSync(entry, 'utf8').replace(/^name:.*/m, `name: ${name}`))
    } else {
      fs.mkdirSync(dirname(entry), { recursive: true })
      fs.writeFileSync(
        entry,
        `---\nname: ${name}\ndescription: ${generatedText(-index - 2 + 1e6, 30)}\n---\n\n${generatedText(index, 1000)}\n`,
      )
    }
  }
}
