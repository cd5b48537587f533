import { join } from 'node:path'
import type { Context } from '#core/foundation/context/context.ts'
import { readSettings } from '#core/foundation/context/settings.ts'
import type { Database } from '#core/foundation/db/database.ts'
import { Lock } from '#core/foundation/db/lock.ts'
import type { SkillRow } from '#core/foundation/db/rows.ts'
import { isInside, realPath } from '#core/foundation/disk/locate.ts'
import { nameKey } from '#core/foundation/skill-text/names.ts'
import { isForProjects } from '#core/kernel/skills/scope.ts'
import { allSkills, byUid, isHeld } from '#core/kernel/skills/skills.ts'
import { inRepository } from '#core/kernel/tools/worktrees.ts'
import { vectorOf } from '#core/services/meaning/request.ts'
import { libraryVectors, similarity, type SkillVectors, type Vector } from '#core/services/meaning/vectors.ts'
import { rowHasEvidence } from '#core/services/ranking/evidence.ts'
import { readAsks, storedAsks } from './asks.ts'
import { discardFit, writeFit } from './fit-file.ts'
import { projectsAtWork } from './projects.ts'
import { FEWEST_ASKS, rankFits, type Need, type Ranked } from './rank.ts'
import { readStack, type Part } from './stack.ts'
import { StackMatcher, type Strengths } from './stack-matches.ts'

const MOST = { inProject: 30, overall: 100 }
/** Meaning counts once no more than this share of the skills lack their vectors. */
const MOST_PENDING = 0.05
/** A subject is covered if a skill fits it this well. */
const COVERED = 0.5
/** At this similarity a skill is plainly about a subject. */
const PLAINLY_ABOUT = 0.5

function vectorsIfReady(ctx: Context): Map<string, SkillVectors> | undefined {
  if (!ctx.embedder.isAvailable) return undefined
  const { ready, pending } = libraryVectors(ctx)
  return pending.length <= MOST_PENDING * ready.size ? ready : undefined
}

/** Kept, so that the model is loaded only for a subject that is new. */
async function subjectVector(ctx: Context, file: Database, { subject }: Part): Promise<Vector | undefined> {
  const text = [subject.name, ...subject.wider].join('')
  const stored = file.get<{ vector: Uint8Array }>('SELECT vector FROM subjects WHERE text = ?', text)
  if (stored) return new Int8Array(stored.vector)
  const vector = await vectorOf(ctx, text)
  if (vector) file.run('INSERT INTO subjects VALUES (?, ?)', text, new Uint8Array(vector))
  return vector
}

/** A skill that names a subject, but is about something else, loses up to half. */
function weighByMeaning(strengths: Strengths, subject: Vector, vectors: Map<string, SkillVectors>): void {
  for (const [uid, strength] of strengths) {
    const skill = vectors.get(uid)
    const closeness = skill ? similarity(subject, skill.whole) / PLAINLY_ABOUT : 1
    strengths.set(uid, strength * Math.min(1, Math.max(0.5, closeness)))
  }
}

/** A copy or a variant of a skill in use is in use too. */
function skillsInUse(skills: SkillRow[]): Set<string> {
  const used = skills.filter(rowHasEvidence)
  const marksOf = (skill: SkillRow) => [skill.variant_of ?? skill.uid, nameKey(skill.link_name)]
  const marks = new Set(used.flatMap(marksOf))
  return new Set(skills.flatMap((skill) => (marksOf(skill).some((mark) => marks.has(mark)) ? skill.uid : [])))
}

async function workOut(ctx: Context, file: Database, also: string[]): Promise<void> {
  const skills = allSkills(ctx).filter(({ missing }) => !missing)
  const vectors = vectorsIfReady(ctx)
  const { readPrompts } = readSettings(ctx)
  if (readPrompts) await readAsks(ctx, file, skills, vectors)
  const asks = [...Map.groupBy(readPrompts ? storedAsks(ctx, file) : [], ({ cwd }) => cwd)].map(
    ([cwd, needs]) => ({ folder: cwd && inRepository(ctx, realPath(cwd)), needs }),
  )

  const inUse = skillsInUse(skills)
  const unused = skills.filter((skill) => !inUse.has(skill.uid) && skill.kind !== 'builtin' && !isHeld(skill))
  const rankFor = (projects: string[], needs: Need[], most: number): Ranked[] => {
    const needed = new Set(needs.flatMap(({ strengths }) => [...strengths.keys()]))
    const candidates = unused.filter(({ uid }) => needed.has(uid)).filter(isForProjects(ctx, projects))
    return rankFits(needs, byUid(candidates), inUse, most)
  }
  const fits = new Map<string, Ranked[]>()
  const everyNeed: Need[] = asks.flatMap(({ needs }) => needs)
  const uncovered = new Map<string, Required<Need>[]>()

  const paths = new Set([...projectsAtWork(ctx).keys(), ...also])
  const stacks = new Map<string, Part[]>()
  for (const project of paths) {
    await ctx.job.step('ranking', stacks.size, 2 * paths.size)
    stacks.set(project, readStack(project))
  }
  const matcher = new StackMatcher(skills, [...stacks.values()].flat())
  for (const [project, parts] of stacks) {
    await ctx.job.step('ranking', paths.size + uncovered.size, 2 * paths.size)
    const stack = matcher.match(parts)
    uncovered.set(
      project,
      stack.filter(
        ({ part, strengths }) => part.isKnown && !strengths.values().some((strength) => strength >= COVERED),
      ),
    )
    for (const { part, strengths } of stack) {
      const subject = vectors && strengths.size > 0 && (await subjectVector(ctx, file, part))
      if (subject) weighByMeaning(strengths, subject, vectors)
    }
    const asked = asks.flatMap(({ folder, needs }) => (folder && isInside(folder, project) ? needs : []))
    fits.set(project, rankFor([project], [...stack, ...asked], MOST.inProject))
    everyNeed.push(...stack.filter(({ strengths }) => strengths.size > 0))
  }
  // What is asked outside any project, or a little in each of several, shows only when all are taken together.
  const placed = new Set([...fits.values()].flat().map(({ uid }) => uid))
  const overall = asks.length > 0 ? rankFor([], everyNeed, MOST.overall) : []
  fits.set(
    '',
    overall.filter(({ uid, asked }) => asked >= FEWEST_ASKS && !placed.has(uid)),
  )

  // A skill that is good enough to suggest, or to use, leaves no gap.
  const gapsIn = (needs: Required<Need>[]): string[] =>
    needs
      .filter(({ strengths }) => !strengths.keys().some((uid) => placed.has(uid) || inUse.has(uid)))
      .map(({ part }) => part.subject)
      .sort((a, b) => b.weight - a.weight)
      .map(({ name }) => name)

  const json = JSON.stringify
  file.write(() => {
    file.exec('DELETE FROM projects; DELETE FROM fits')
    for (const [path, needs] of uncovered)
      file.run('INSERT INTO projects VALUES (?, ?)', path, json(gapsIn(needs)))
    const sql = 'INSERT INTO fits VALUES (?, ?, ?, ?, ?, ?)'
    for (const [project, ranked] of fits)
      for (const { uid, fit, dependencies, files, asked } of ranked)
        file.run(sql, project, uid, fit, json(dependencies), json(files), asked)
  })
}

/** It has a lock of its own, so that it holds up no operation. */
async function alone(ctx: Context, work: () => Promise<void>): Promise<void> {
  const lock = new Lock(join(ctx.paths.state, 'fit-lock.db'))
  try {
    await lock.hold(ctx.job, work)
  } finally {
    lock.close()
  }
}

/** Works out which skills fit the user's projects, and `also` these folders. It does not wait for vectors. */
export const refreshFit = (ctx: Context, also: string[] = []): Promise<void> =>
  alone(ctx, () => writeFit(ctx.paths, (file) => workOut(ctx, file, also)))

/** Deletes all that was learnt from prompts, and goes on with what the projects say. */
export async function forgetPrompts(ctx: Context): Promise<void> {
  await alone(ctx, async () => discardFit(ctx.paths))
  await refreshFit(ctx)
}
