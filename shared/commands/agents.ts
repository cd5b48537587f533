import { z } from 'zod'
import {
  DEFAULT_MIN_CONFIDENCE,
  type Connection,
  type LoadedSkill,
  type Match,
  type TopList,
} from '../model/agents.ts'
import type { Insights } from '../model/insights.ts'
import type { Manifest, Route, RunResult } from '../model/runnable.ts'
import type { TidyResult } from '../model/tidy.ts'
import { USAGE_WINDOW_DAYS } from '../score.ts'
import {
  change,
  diskPath,
  fileText,
  finalChange,
  job,
  query,
  reportedChange,
  skillId,
  skillIds,
} from './declare.ts'

const tool = z.string()
/** The folder that the agent or the person works in. It decides which project's skills count. */
const cwd = diskPath.optional()
const asker = { tool: z.string().optional(), cwd }
const tidyChoices = {
  /** The offered plugins to switch off. By default `tools.tidy` takes those that bring nothing but skills. */
  plugins: z.array(z.string()).optional(),
  /** Takes skills out of a folder even where they could stay, to be typed or for an editor. */
  unlink: z.boolean().optional(),
}
const proposal = z.int().min(1)

/** A proposal, whole unless it has `hunks` or `text`. */
export const approval = {
  proposal,
  /** The keys of the hunks to take, as Review lists them. */
  hunks: z.array(z.string().min(1)).min(1).optional(),
  /** SKILL.md as a person edited it. `base` is the live text that they saw, if not the proposal's own. */
  text: fileText.optional(),
  base: fileText.optional(),
}

export const agentCommands = {
  'connections.list': query<Connection[]>()(),
  /** Also mends a broken connection. */
  'connections.connect': change(() => ({ tool })),
  'connections.disconnect': change(() => ({ tool })),
  /** Lists in each tool only the skills that have a reason to be there, and leaves the rest within reach. */
  'tools.tidy': reportedChange<TidyResult>()(() => ({
    tools: z.array(tool).min(1).optional(),
    /** Hides only these skills. */
    ids: skillIds.optional(),
    ...tidyChoices,
  })),
  /** Tidies one tool by the Top N. */
  'connections.slim': reportedChange<TidyResult>()(() => ({
    tool,
    top: z.int().min(1).max(1000).optional(),
    ...tidyChoices,
  })),

  /** With `tool`, leaves out what that tool already lists in full, or has switched off. */
  'agents.top': query<TopList>()(() => ({ ...asker, count: z.int().min(1).max(1000).optional() })),
  /** Best first, and empty when nothing fits. */
  'agents.match': query<Match[]>()(() => ({
    text: z.string().max(1_000_000),
    limit: z.int().min(1).max(1000).default(10),
    minConfidence: z.number().min(0).max(1).default(DEFAULT_MIN_CONFIDENCE),
    /** With fewer matches than this, the next closest make up the number, marked as weak. */
    closest: z.int().min(0).max(1000).default(0),
    /** Whether to give every skill its vectors first. */
    wait: z.boolean().default(true),
    cwd,
  })),

  /** The next six serve an agent, so they hold back what that tool must not be offered. */
  'agents.search': query<Match[]>()(() => ({
    ...asker,
    text: z.string().max(1_000_000),
    limit: z.int().min(1).max(20),
  })),
  /** Counts as a use, unless it asks for one `file`. `meta` is what the client says about the call. */
  'agents.load': finalChange<LoadedSkill>()(() => ({
    ...asker,
    id: skillId,
    file: diskPath.optional(),
    meta: z.record(z.string(), z.unknown()).optional(),
  })),
  'agents.outcome': finalChange<{ id: string }>()(() => ({
    ...asker,
    id: skillId,
    outcome: z.enum(['good', 'bad']),
  })),
  /** The runnable skills that this agent may have, best first, and the id of the tool that was named. */
  'agents.runnables': query<{ tool?: string; runnables: { id: string; manifest: Manifest }[] }>()(
    () => asker,
  ),
  /** Chooses among those. Runs nothing. */
  'agents.route': query<Route>()(() => ({ ...asker, text: z.string().max(1_000_000) })),
  /** `confirmed` is the id of a pending request that the user agreed to in the client's own dialog. */
  'agents.run': job<RunResult>()(() => ({
    id: skillId,
    input: z.record(z.string(), z.unknown()),
    cwd,
    confirmed: z.string().optional(),
  })),

  /** Puts a change to SKILL.md in Review, as the whole `text` or one passage to `replace`. Needs `reason`. */
  'proposals.add': change(() => ({
    id: skillId,
    text: fileText.optional(),
    /** The SKILL.md that `text` was edited from. Without it, the history is searched for that version. */
    base: fileText.optional(),
    replace: z.object({ from: fileText.min(1), to: fileText }).optional(),
  })),
  /** Needs `confirm`. The proposal's own reason stands unless another is given. */
  'proposals.approve': change(() => approval),
  'proposals.reject': change(() => ({ proposal })),

  'insights.get': query<Insights>()(() => ({ days: z.int().min(1).max(USAGE_WINDOW_DAYS).default(30) })),
}
