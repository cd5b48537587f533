import { Refusal } from '#shared/errors.ts'
import type { Release } from '#shared/model/releases.ts'

/** A bare number would read as an iteration, so a tag has a `v` or a dot. */
const TAG = /^(?:v|(?=\d+\.))(\d{1,9})(?:\.(\d{1,9}))?(?:\.(\d{1,9}))?(?:-([a-z\d]+(?:[.-][a-z\d]+)*))?$/i

export const isVersionTag = (tag: string): boolean => TAG.test(tag)

function parse(tag: string): { numbers: number[]; preRelease: string | undefined } {
  const [, major, minor = '0', patch = '0', preRelease] = TAG.exec(tag) ?? []
  if (!major) throw new Refusal('error.notAVersion', { tag })
  return { numbers: [major, minor, patch].map(Number), preRelease }
}

/** `v1.2` and `1.2.0` are one version, and `1.2.0-rc.1` comes before it. */
export function compareTags(first: string, second: string): number {
  const [a, b] = [parse(first), parse(second)]
  const differs = a.numbers.map((number, index) => number - (b.numbers[index] ?? 0)).find(Boolean)
  if (differs) return differs
  if (!a.preRelease || !b.preRelease) return Number(!a.preRelease) - Number(!b.preRelease)
  return a.preRelease.localeCompare(b.preRelease, 'en', { numeric: true, sensitivity: 'base' })
}

export function releaseTagged(releases: Release[], skill: string, tag: string): Release {
  const release = isVersionTag(tag) && releases.find((each) => compareTags(each.tag, tag) === 0)
  if (!release) throw new Refusal('error.noSuchRelease', { skill, tag })
  return release
}
