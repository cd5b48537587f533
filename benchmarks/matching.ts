import { CONFIDENT, DEFAULT_MIN_CONFIDENCE as LISTED } from '#shared/model/agents.ts'
import { WITH_MODEL } from '#support/embedding-model.ts'
import {
  everydayPrompts,
  hasPublicPools,
  heldOut,
  OWN_SETS,
  publicPool,
  smallPool,
  type Pool,
  type PoolSkill,
} from './matching-data.ts'
import {
  answersFrom,
  answersFromSubLibraries,
  hitAt1,
  inSet,
  meanConfidence,
  PoolLibrary,
  reaching,
  recallAt5,
  reciprocalRank,
  shareReaching,
  shareRightAt,
  type Answer,
} from './matching-quality.ts'

/** Quoted from the data's README: BM25 on name and description; on those and the body; the two fused. */
const BASELINES = {
  task: ['.85/.75/.89', '.85/.79/.88', '.87/.80/.90'],
  keywords: ['.82/.75/.88', '.82/.75/.88', '.90/.79/.94'],
  prompt: ['.63/.89/.73', '.72/.91/.80', '.74/.94/.83'],
  zh: ['.74/.82/.79', '.65/.88/.76', '.82/.91/.86'],
  metatool: ['.50/.68/.58', '', ''],
}
const BANDS = [0, 0.2, LISTED, 0.6, CONFIDENT, 0.9]
const LIBRARIES_OF_EACH_SIZE = 10

const figure = (value: number) => (Number.isNaN(value) ? '' : value.toFixed(3))

function printTable(title: string, header: string[], rows: (string | number)[][]) {
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`)
  console.log(`\n${title}\n\n${lines.join('\n')}`)
}

function printRanking(answers: Answer[]) {
  printTable(
    'Matching: Hit@1/Recall@5/MRR. The baselines are quoted from the README of the data, not run here.',
    ['Set', 'Queries', 'Ours', 'BM25, description', 'BM25, all text', 'Both fused'],
    Object.entries(BASELINES).map(([name, baselines]) => {
      const set = inSet(answers, name)
      const ours = [hitAt1, recallAt5, reciprocalRank].map((metric) =>
        metric(set).toFixed(2).replace(/^0/, ''),
      )
      return [name, set.length, ours.join('/'), ...baselines]
    }),
  )
}

function printTargets(answers: Answer[]) {
  const prompts = inSet(answers, 'prompt')
  const unmatched = (set: string) => 1 - shareReaching(inSet(answers, set), LISTED)
  const targets: [string, number, number][] = [
    ['Hit@1 on task', hitAt1(inSet(answers, 'task')), 0.92],
    ['Hit@1 on prompt', hitAt1(prompts), 0.77],
    ['Hit@1 on zh', hitAt1(inSet(answers, 'zh')), 0.85],
    ['Recall@5 on prompt', recallAt5(prompts), 0.94],
    [`Everyday prompts with no match at ${LISTED}, used in fitting`, unmatched('fitting'), 0.9],
    [`Everyday prompts with no match at ${LISTED}, held out`, unmatched('held-out'), 0.9],
    [`prompt queries with a match at ${LISTED}`, shareReaching(prompts, LISTED), 0.7],
    [`prompt queries with a match at ${CONFIDENT}`, shareReaching(prompts, CONFIDENT), 1 / 3],
    ['Of those, the share that is right', hitAt1(reaching(prompts, CONFIDENT)), 0.9],
  ]
  printTable(
    'Matching targets',
    ['Measure', 'Ours', 'Target', ''],
    targets.map(([name, ours, target]) => [
      name,
      figure(ours),
      target.toFixed(2),
      ours >= target ? 'met' : 'missed',
    ]),
  )
}

function printReliability(answers: Answer[]) {
  const metatool = inSet(answers, 'metatool')
  const main = answers.filter(({ set }) => set !== 'metatool')
  printTable(
    'Reliability of the first match: the four sets with the everyday prompts, then metatool.',
    ['Confidence', 'Queries', 'Mean', 'Right', 'metatool queries', 'Mean', 'Right'],
    BANDS.map((least, band) => [
      `${least} to ${BANDS[band + 1] ?? 1}`,
      ...[main, metatool]
        .map((pool) => reaching(pool, least, BANDS[band + 1]))
        .flatMap((within) => [within.length, figure(meanConfidence(within)), figure(hitAt1(within))]),
    ]),
  )
}

function printSubLibraries(title: string, pool: Pool, sizes: number[]) {
  printTable(
    `${title}: ${LIBRARIES_OF_EACH_SIZE} random libraries of each size.`,
    [
      'Skills',
      `Skill present: right at ${CONFIDENT}`,
      `Skill absent: a match at ${LISTED}`,
      `at ${CONFIDENT}`,
      `Held-out everyday prompts: a match at ${LISTED}`,
    ],
    sizes.map((size) => {
      const { present, absent, everyday } = answersFromSubLibraries(pool, size, LIBRARIES_OF_EACH_SIZE)
      const shares = [
        shareRightAt(present, CONFIDENT),
        shareReaching(absent, LISTED),
        shareReaching(absent, CONFIDENT),
        shareReaching(everyday, LISTED),
      ]
      return [size, ...shares.map(figure)]
    }),
  )
}

function printHeldOut(skills: PoolSkill[]) {
  const library = new PoolLibrary(skills)
  const queries = [...OWN_SETS, 'chatter' as const].flatMap(heldOut)
  const columns = [library.answers(queries, WITH_MODEL), library.answers(queries)]
  const offers = library.offers(queries)
  library.remove()
  const firstAndFive = (answers: Answer[]) =>
    [hitAt1, recallAt5].map((metric) => figure(metric(answers))).join('/')
  printTable(
    'Our own sets, held out: first / in the top five, and the share for which the hook offers a right skill.',
    ['Set', 'Queries', 'Words and meaning', 'Words', 'Hook'],
    OWN_SETS.map((set) => [
      set,
      inSet(offers, set).length,
      ...columns.map((answers) => firstAndFive(inSet(answers, set))),
      figure(recallAt5(inSet(offers, set))),
    ]),
  )
  console.log(
    `\nThe hook speaks up for ${figure(shareReaching(inSet(offers, 'chatter'), 1))} of the chatter.`,
  )
}

/** Prints the quality of `match`. */
export function benchMatching() {
  const small = smallPool()
  const plain = small.queries.filter(({ set }) => set === 'held-out')
  printSubLibraries('Plain requests, held out, for one-line skills', { ...small, queries: plain }, [1, 3, 12])
  if (!hasPublicPools)
    return console.log('\nSkipped the other matching figures: ../shared/data/matching is absent.')

  const [pool, metatool] = [publicPool(), publicPool('metatool')]
  printSubLibraries('Public queries and skills', pool, [1, 3, 12, 50])
  const answers = [
    ...answersFrom(pool.skills, [
      ...pool.queries,
      ...everydayPrompts('fitting'),
      ...everydayPrompts('held-out'),
    ]),
    ...answersFrom(metatool.skills, metatool.queries),
  ]
  printHeldOut(pool.skills)
  printRanking(answers)
  printReliability(answers)
  printTargets(answers)
}
