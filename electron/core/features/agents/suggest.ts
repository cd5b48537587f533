import { CONFIDENT } from '#shared/model/agents.ts'
import { searchSkills } from '#core/services/matcher/search.ts'
import type { Audience } from './audience.ts'
import { offerText } from './offer-text.ts'

const MOST_SUGGESTIONS = 3
const INTRODUCTION =
  "These skills from the user's library look right for this request. If one fits, load it first: " +
  'call the skills-manager MCP tool load_skill with its id, or read its file.'

/** The person's own words, or nothing if they have already chosen a command or a skill. */
export function requestIn(prompt: string): string {
  // Gemini CLI puts what earlier hooks said in front of the person's words.
  const typed = prompt.replace(/^(?:\s*<hook_context>[^]*?<\/hook_context>)+/, '').trim()
  return /^[/$][\p{L}\p{N}:_-]+(?:\s|$)/u.test(typed) ? '' : typed
}

/** What to tell an agent about a prompt: confident matches that its tool does not have, or nothing. */
export function suggestionsFor(audience: Audience, prompt: string): string {
  const typed = requestIn(prompt)
  if (!typed) return ''
  const matches = searchSkills(audience.ctx, typed, {
    limit: MOST_SUGGESTIONS,
    minConfidence: CONFIDENT,
    unasked: true,
    accept: (skill) => !audience.objectionTo(skill) && !audience.has(skill),
  })
  const offers = matches.map((match) => audience.versionOf(match))
  return offerText(INTRODUCTION, offers, '').text
}
