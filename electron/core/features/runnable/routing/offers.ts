import { describe } from '#shared/messages.ts'
import type { RouteCandidate } from '#shared/model/runnable.ts'
import type { Flag, SkillRow } from '#core/foundation/db/rows.ts'
import type { StoredRunnable } from '#core/kernel/manifests/stored.ts'
import type { Audience } from '#core/features/agents/audience.ts'
import { runnablesWith } from '../in-project.ts'

/** Clients allow 64 characters, with `mcp__skills-manager__` in front. */
const PLAIN_ID = /^(?=.{1,38}$)[a-z0-9]+(?:-[a-z0-9]+)*$/

const nameDigest = (name: string): string =>
  process.getBuiltinModule('node:crypto').hash('sha256', name).slice(0, 12)

/** The MCP tool of a skill. It depends on that id alone, so that a permission rule never passes to another skill. */
export function toolNameOf(id: string): string {
  // Codex reads a hyphen as an underscore, so no two names may differ only in that.
  if (PLAIN_ID.test(id)) return `run_${id.replaceAll('-', '_')}`
  const words = id.toLowerCase().match(/[a-z0-9]+/g) ?? ['skill']
  return `run_${words.join('_').slice(0, 24).replace(/_$/, '')}_X${nameDigest(id)}`
}

/** Models' APIs refuse a whole conversation over one argument that is not named in ASCII. */
export const argumentNameOf = (name: string): string =>
  /^[\w-]+$/.test(name) ? name : `arg_${nameDigest(name)}`

export const escapedInJson = (text: string): string =>
  text.replaceAll(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)

/** JSON on one line that hides no character from a person, and cannot close the tags that clients wrap it in. */
export const visibleJson = (value: unknown): string =>
  JSON.stringify(value).replaceAll(/[\p{Cc}\p{Cf}\u2028\u2029]|<(?=\/)/gu, escapedInJson)

/** The runnable skills that this agent may have: first those that were ever trusted, each kind by score. */
export function runnablesFor(audience: Audience): StoredRunnable[] {
  const { db } = audience.ctx
  return runnablesWith(audience.ctx, audience.pinned)
    .flatMap((runnable) => {
      const skill = db.get<SkillRow & { trusted: Flag }>(
        'SELECT *, EXISTS (SELECT 1 FROM sm_trust WHERE skill_uid = uid) AS trusted FROM sm_skills WHERE uid = ?',
        runnable.uid,
      )
      return skill && !audience.objectionTo(skill) ? { runnable, skill } : []
    })
    .sort((a, b) => b.skill.trusted - a.skill.trusted || b.skill.score - a.skill.score)
    .map(({ runnable }) => runnable)
}

/** A candidate as a model needs it in order to choose. */
export const offerOf = ({ id, confidence, input, reasons }: RouteCandidate) => ({
  tool: toolNameOf(id),
  confidence,
  arguments: Object.fromEntries(Object.entries(input).map(([name, value]) => [argumentNameOf(name), value])),
  why: reasons.map((reason) => describe(reason)).join(' '),
})
