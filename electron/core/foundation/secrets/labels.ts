import type { Context } from '#core/foundation/context/context.ts'
import { findSecrets } from './detect.ts'
import { clearedIn } from './false-alarms.ts'
import { FreeFolders, searchUnlessFree } from './free-folders.ts'
import { holdsSecret } from './skill.ts'

const SHORTEST_REPEATED = 6

function secretsOfAll(ctx: Context, skills: { path: string }[]): Set<string> {
  const free = new FreeFolders(ctx, 'without-secrets')
  const answers = free
    .questionsOn(skills)
    .map((each) => searchUnlessFree(each, (secrets) => secrets.values(SHORTEST_REPEATED)))
  free.note(answers)
  return new Set(answers.flatMap(({ found }) => found))
}

/**
 * Returns a test for what a person typed, such as a tag or a reason. It is stricter than the test for files: any
 * password from any of the `skills` counts, even a plain word. Their files are read once, when first needed.
 */
export function secretLabelTest(ctx: Context, skills: () => { path: string }[]): (label: string) => boolean {
  let known: Set<string> | undefined
  return (label) => {
    // In a sentence, the word after `password:` is no secret. In a label it is, as on a line of its own.
    if (holdsSecret(ctx, label) || holdsSecret(ctx, label.replaceAll(/(?<![:=\s]) +(?![:=\s])/g, '\n')))
      return true
    if (label.length < SHORTEST_REPEATED) return false
    known ??= secretsOfAll(ctx, skills())
    return findSecrets(label, { known, isCleared: clearedIn(ctx) }).some(({ sure }) => sure)
  }
}
