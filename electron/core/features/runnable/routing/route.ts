import { createContext, runInContext } from 'node:vm'
import { message } from '#shared/messages.ts'
import { OFFER_FROM, type Route, type RouteCandidate } from '#shared/model/runnable.ts'
import type { LightContext } from '#core/foundation/context/context.ts'
import { errorCode } from '#core/foundation/disk/locate.ts'
import { storedRunnables, type StoredRunnable } from '#core/kernel/manifests/stored.ts'
import { fitOf, keywordIn, requestOf, type Fit, type Request } from './confidence.ts'

const SKILL_LIMIT_MS = 150
const TOTAL_LIMIT_MS = 600
/** Starting a watchdog costs more than most patterns do, so skills share one for this long. */
const BATCH_MS = 10
const MOST_OFFERS = 5

type Fitted = StoredRunnable & Fit

/** A stranger's pattern can backtrack for years, and only the VM's watchdog can interrupt a match. */
function fitInTime(request: Request, runnables: StoredRunnable[]) {
  // Skills with a matching keyword go first, in case time runs out.
  const { likely = [], others = [] } = Object.groupBy(runnables, ({ manifest }) =>
    keywordIn(request, manifest) === undefined ? 'others' : 'likely',
  )
  const queue = [...likely, ...others]
  const [fitted, slow]: [Fitted[], string[]] = [[], []]
  let next = 0
  const batch = (): void => {
    const end = performance.now() + BATCH_MS
    for (const runnable of queue.slice(next)) {
      next++
      const fit = fitOf(request, runnable.manifest)
      if (fit) fitted.push({ ...runnable, ...fit })
      if (performance.now() > end) return
    }
  }
  const sandbox = createContext({ batch })
  const end = performance.now() + TOTAL_LIMIT_MS
  while (next < queue.length && performance.now() < end) {
    try {
      runInContext('batch()', sandbox, { timeout: SKILL_LIMIT_MS })
    } catch (error) {
      // A pattern can also run out of stack.
      if (errorCode(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT' && !(error instanceof RangeError)) throw error
      slow.push(queue[next - 1]?.id ?? '')
    }
  }
  return { fitted, slow, unread: queue.slice(next).map(({ id }) => id) }
}

const isReady = ({ isComplete, confidence, manifest }: Fitted): boolean =>
  isComplete && manifest.trigger.mode !== 'offer' && confidence >= manifest.trigger.threshold

const betweenDomains = (a: Fitted, b: Fitted): number =>
  Number(isReady(b)) - Number(isReady(a)) || b.confidence - a.confidence

/** Priority decides among equals: it never puts a passing keyword before a matching pattern. */
const withinDomain = (a: Fitted, b: Fitted): number =>
  Number(isReady(b)) - Number(isReady(a)) ||
  (isReady(a) ? 0 : Number(b.byPattern) - Number(a.byPattern)) ||
  b.manifest.trigger.priority - a.manifest.trigger.priority ||
  b.confidence - a.confidence

/** The first by this order, with all that tie with it. */
function leaders(fitted: Fitted[], order: (a: Fitted, b: Fitted) => number): Fitted[] {
  const best = fitted.reduce((first, each) => (order(each, first) < 0 ? each : first))
  return fitted.filter((each) => order(each, best) === 0)
}

function candidateOf({ id, manifest, confidence, input, reasons }: Fitted): RouteCandidate {
  const { domain, priority, threshold } = manifest.trigger
  return { id, domain, priority, confidence, threshold, input, reasons }
}

/** Decides among `runnables`, by default all of them. It runs nothing. */
export function routeText(ctx: LightContext, text: string, runnables = storedRunnables(ctx)): Route {
  const { fitted, slow, unread } = fitInTime(requestOf(text), runnables)
  const skipped = slow.length + unread.length > 0 ? { skipped: [...slow, ...unread] } : {}
  const offered = fitted.filter(({ confidence }) => confidence >= OFFER_FROM).toSorted(betweenDomains)
  if (offered.length === 0) return { decision: 'none', candidates: [], ...skipped }

  const domains = Map.groupBy(offered, ({ manifest }) => manifest.trigger.domain)
  const chosen = [...domains.values()].flatMap((skills) => leaders(skills, withinDomain))
  const bestDomains = new Set(leaders(offered, betweenDomains).map(({ manifest }) => manifest.trigger.domain))
  const ready = chosen.filter((each) => isReady(each) && bestDomains.has(each.manifest.trigger.domain))
  for (const each of ready) {
    if (ready.length > 1) each.reasons.push(message('route.tie'))
    if (unread.length > 0) each.reasons.push(message('route.outOfTime'))
  }
  return {
    decision: ready.length === 1 && unread.length === 0 ? 'run' : 'offer',
    candidates: chosen.slice(0, MOST_OFFERS).map(candidateOf),
    ...skipped,
  }
}
