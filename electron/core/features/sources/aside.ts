// Which of a source's skills are the ones that it offers. The others are added only when they are chosen.
import { fold } from '#shared/fold.ts'
import type { Aside } from '#shared/model/skill.ts'
import type { Candidate } from './candidates.ts'
import {
  holdsTestData,
  isDocumentation,
  isExamples,
  isLocale,
  isMirror,
  withoutLocale,
} from './folder-names.ts'
import type { Manifest } from './marketplace.ts'

/** Of skills with one name, the one in the earliest of these places is the real one. */
const PLACES = ['skills', 'elsewhere', 'english', 'mirror', 'documentation', 'translation'] as const
type Place = (typeof PLACES)[number]

interface Placed {
  skill: Candidate
  /** The folders between the one that was asked for and the skill's own. */
  above: string[]
  place: Place
  /** The folder that holds everything in its language. */
  language: string | undefined
  /** Lower is better. */
  rank: number
  isNamed: boolean
  isDeclared: boolean
}

const isAt = (path: string, folder: string): boolean => !folder || `${path}/`.startsWith(`${folder}/`)

const keyOf = ({ skill }: Placed): string => fold(skill.document.name)

function placeOf(folders: string[]): Place {
  const locale = folders.find(isLocale)
  if (locale && !/(?:^|[-_.])en\b/i.test(locale)) return 'translation'
  if (folders.slice(0, -1).some(isDocumentation) && folders[0] !== 'skills') return 'documentation'
  if (folders.some(isMirror)) return 'mirror'
  if (locale) return 'english'
  return folders.length === 2 && folders[0] === 'skills' ? 'skills' : 'elsewhere'
}

function placed(skill: Candidate, within: string[], manifest: Manifest): Placed {
  const { path } = skill
  const start = within.find((folder) => isAt(path, folder)) ?? ''
  const folders = path.slice(start.length).split('/').filter(Boolean)
  const place = placeOf(folders)
  const isNamed = manifest.named.some((folder) => isAt(path, folder))
  const isDeclared = isNamed || manifest.usual.some((folder) => isAt(path, folder))
  const language = place === 'translation' ? folders.slice(0, folders.findIndex(isLocale) + 1) : undefined
  const rank = PLACES.indexOf(place) + (isDeclared ? 0 : PLACES.length)
  return {
    skill,
    above: folders.slice(0, -1),
    place,
    language: language?.join('/'),
    rank,
    isNamed,
    isDeclared,
  }
}

function setNamesakesAside(all: Placed[]): void {
  const byRank = all.toSorted((a, b) => a.rank - b.rank || a.skill.path.length - b.skill.path.length)
  const names = new Set(all.map(keyOf))
  for (const namesakes of [
    ...Map.groupBy(byRank, ({ skill }) => fold(skill.name)).values(),
    // A folder with another name is another skill, unless its place says that it is a copy.
    ...Map.groupBy(byRank, keyOf)
      .values()
      .map((group) => group.filter(({ place }, index) => index === 0 || !isPlain(place))),
  ]) {
    const [real, ...others] = namesakes.filter(({ skill }) => !skill.aside)
    for (const { skill, place, rank } of others) {
      // Two plugins may each have their own `review`.
      if (rank !== real?.rank || !isPlain(place)) skill.aside = place === 'translation' ? place : 'copy'
    }
  }
  for (const { skill, isNamed } of all) {
    const original = withoutLocale(fold(skill.name))
    if (original && names.has(original) && !isNamed) skill.aside ??= 'translation'
  }
}

const isPlain = (place: Place): boolean => place === 'skills' || place === 'elsewhere'

/** A translation outlives its original, or renames it. So the rest of a translated folder under `docs` goes too. */
function setLanguagesAside(all: Placed[]): void {
  const translated = new Set(all.flatMap(({ skill, language }) => (skill.aside ? (language ?? []) : [])))
  const hasOriginals = all.some(({ skill, place }) => !skill.aside && isPlain(place))
  for (const { skill, above, language, isNamed } of all) {
    if (!language || isNamed || !above.some(isDocumentation)) continue
    if (hasOriginals || translated.has(language)) skill.aside ??= 'translation'
  }
}

/** Unless that would leave nothing. */
function setAsideIfOthers(all: Placed[], aside: Aside, applies: (each: Placed) => boolean): void {
  const left = all.filter(({ skill }) => !skill.aside)
  if (!left.every(applies)) for (const { skill } of left.filter(applies)) skill.aside = aside
}

/** Fills in `aside`. A skill whose own folder was asked for is never set aside. Parents come before their children. */
export function setAside(candidates: Candidate[], within: string[], manifest: Manifest): void {
  const wasAsked = ({ path }: Candidate): boolean => within.includes(path === '.' ? '' : path)
  const all = candidates
    .filter((skill) => !wasAsked(skill) && (!skill.parent || skill.parent.path === '.'))
    .map((skill) => placed(skill, within, manifest))
  for (const { skill, above, isDeclared } of all) {
    if (skill.document.internal) skill.aside = 'internal'
    else if (holdsTestData(above) && !isDeclared) skill.aside = 'fixture'
  }
  setAsideIfOthers(all, 'fixture', ({ above, isDeclared }) => !isDeclared && isExamples(above[0] ?? ''))
  setNamesakesAside(all)
  setLanguagesAside(all)
  // Every installer reads `skills`, whatever else a manifest lists.
  if (all.some(({ skill, isDeclared }) => isDeclared && !skill.aside))
    setAsideIfOthers(all, 'unlisted', ({ isDeclared, place }) => !isDeclared && place !== 'skills')
  for (const skill of candidates) if (skill.parent) skill.aside ??= 'nested'
}
