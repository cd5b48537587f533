import { join, relative, sep } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { DEFAULT_MIN_CONFIDENCE, type LoadedSkill, type Match } from '#shared/model/agents.ts'
import type { Card } from '#shared/model/skill.ts'
import { findClient } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { parseList, type SkillRow } from '#core/foundation/db/rows.ts'
import { isContent } from '#core/foundation/disk/content.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { decodeText, readText } from '#core/foundation/disk/text.ts'
import { isCredentialFile } from '#core/foundation/secrets/files.ts'
import { withoutSecrets } from '#core/foundation/secrets/hide.ts'
import { maskedEntry } from '#core/foundation/secrets/mask.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { CARD_INDEX_PATH, cardAt } from '#core/foundation/skill-text/card-paths.ts'
import { hasDetailedCommand } from '#core/foundation/skill-text/shell-commands.ts'
import { surveyFolder } from '#core/foundation/trees/survey.ts'
import { looksAsRead } from '#core/kernel/reading/glance.ts'
import { looksChanged } from '#core/kernel/reading/reading.ts'
import { requireSkill } from '#core/kernel/skills/skills.ts'
import { assertHeld } from '#core/kernel/tools/pinned-copies.ts'
import { cardFilesIn, type CardFile } from '#core/services/cards/card-files.ts'
import { cardFrom } from '#core/services/cards/card-index.ts'
import { noteDeliveries } from '#core/services/cards/deliveries.ts'
import { pathInSkill } from '#core/services/cards/skill-paths.ts'
import { findSkills } from '#core/services/matcher/find.ts'
import { toMatch } from '#core/services/matcher/search.ts'
import { refreshUsage, refreshLibrary } from '#core/services/ranking/refresh.ts'
import { rescoreUse } from '#core/services/ranking/rescore.ts'
import { seriousRisksIn } from '#core/services/risks/checked-cards.ts'
import { readTranscripts } from '#core/services/usage/ingest.ts'
import { recordMcpLoad, recordOutcome } from '#core/services/usage/reported.ts'
import { LIVE_TRANSCRIPTS } from '#core/services/usage/transcript-listing.ts'
import { readFileOf } from '#core/features/editing/files.ts'
import { askerOf } from './asker.ts'
import { hasRecentScan, scanForSearch } from './recent-scan.ts'

export async function searchForAgent(ctx: Context, input: ParsedInput<'agents.search'>): Promise<Match[]> {
  if (hasRecentScan(ctx)) {
    let isOutdated = false
    const matches = await offeredMatches(ctx, input, (skill) => (isOutdated ||= looksChanged(skill, 'cards')))
    if (!isOutdated) return matches
  }
  await scanForSearch(ctx)
  return offeredMatches(ctx, input)
}

/** `onOffer` is shown each skill that comes near enough to be offered. */
async function offeredMatches(
  ctx: Context,
  input: ParsedInput<'agents.search'>,
  onOffer?: (skill: SkillRow) => unknown,
): Promise<Match[]> {
  const audience = askerOf(ctx, input.tool, input.cwd)
  const accept = (skill: SkillRow): boolean => {
    if (audience.objectionTo(skill)) return false
    onOffer?.(skill)
    return true
  }
  // An agent that searches can judge weak matches for itself.
  const wanted = { limit: input.limit, closest: input.limit, minConfidence: DEFAULT_MIN_CONFIDENCE, accept }
  return (await findSkills(ctx, input.text, wanted))
    .map((found) => audience.versionOf(toMatch(found)))
    .map(({ card, ...match }) => ({
      ...match,
      description: withoutSecrets(ctx, match.description),
      ...(card && { card: { ...card, title: withoutSecrets(ctx, card.title) } }),
    }))
}

function requireFileText(skill: SkillRow, path: string): string {
  const { text } = readFileOf(skill, path)
  if (text === null) throw new Refusal('error.notText', { path })
  return text
}

function hasOpenRisk(skill: SkillRow, files: CardFile[]): boolean {
  const dismissed = parseList(skill.dismissed_risks)
  return seriousRisksIn(files).some((key) => !dismissed.includes(key))
}

/** None while one of them has a serious risk that nobody has dismissed. */
function cardsToServe(skill: SkillRow): Card[] {
  const files = cardFilesIn(skill.path)
  if (hasOpenRisk(skill, files)) return []
  return files.flatMap(({ path, bytes }) => cardFrom(path, decodeText(bytes)) ?? [])
}

/** The same holds for a card that is asked for as a file, under any name, and for the index that quotes it. */
function isWithheld(skill: SkillRow, inside: string): boolean {
  const [path, files] = [inside.split(sep).join('/'), cardFilesIn(skill.path)]
  const real = realPath(join(skill.path, inside))
  const isOfCards =
    cardAt(path) !== undefined ||
    path.toLowerCase() === CARD_INDEX_PATH.toLowerCase() ||
    files.some((file) => realPath(join(skill.path, file.path)) === real)
  return isOfCards && hasOpenRisk(skill, files)
}

export function loadForAgent(ctx: Context, input: ParsedInput<'agents.load'>): Promise<LoadedSkill> {
  return ctx.lock.hold(ctx.job, async () => {
    if (!looksAsRead(ctx, input.id, 'quick')) await refreshLibrary(ctx, 'quick')
    const inLibrary = requireSkill(ctx, input.id)
    const audience = askerOf(ctx, input.tool, input.cwd)
    const objection = audience.objectionTo(inLibrary)
    if (objection) throw new Refusal(`error.notOffered.${objection}`, { skill: inLibrary.id })
    const copy = audience.pinned.get(inLibrary.id)?.path
    const skill = copy ? { ...inLibrary, path: assertHeld(copy) } : inLibrary
    const secrets = new SkillSecrets(ctx, skill.path)
    if (input.file !== undefined && join(input.file).toLowerCase() !== 'skill.md') {
      // Agents may read files here without their own client's permission check.
      const inside = relative(realPath(skill.path), pathInSkill(skill, input.file))
      if (isCredentialFile(inside) || isCredentialFile(input.file) || !inside.split(sep).every(isContent))
        throw new Refusal('error.secretFile', { path: input.file })
      if (isWithheld(skill, inside)) throw new Refusal('cards.withheld', { skill: skill.id })
      const text = secrets.hide(requireFileText(skill, input.file), inside)
      return { id: skill.id, path: skill.path, text, cards: [], files: [] }
    }

    const client = findClient(input.tool ?? '')
    // Cards written in a locked project are carried to the library, and still apply there.
    const cardSecrets = copy ? new SkillSecrets(ctx, inLibrary.path) : secrets
    const cards = client?.distrustsMcp ? [] : cardSecrets.hide(cardsToServe(inLibrary))
    const served = copy ? skill : audience.versionOf(skill)
    const text =
      served === skill ? requireFileText(skill, skill.entry_file) : readText(join(served.path, 'SKILL.md'))
    const loaded = {
      id: skill.id,
      path: served.path,
      text: maskedEntry(ctx, skill.path, text).text,
      cards,
      ...(client?.distrustsMcp && hasDetailedCommand(text) && { heldBackIn: client.id }),
      files: surveyFolder(skill.path)
        .entries.map(({ path }) => path)
        .filter((path) => path !== skill.entry_file && !isCredentialFile(path) && !cardAt(path)),
    }
    recordMcpLoad(ctx, { tool: input.tool ?? 'other', skill: served, cwd: input.cwd, meta: input.meta ?? {} })
    noteDeliveries(
      ctx,
      skill.uid,
      cards.map(({ slug }) => slug),
      'load',
    )
    await rescoreUse(ctx, [skill.uid])
    return loaded
  })
}

export function takeOutcome(ctx: Context, input: ParsedInput<'agents.outcome'>): Promise<{ id: string }> {
  return ctx.lock.hold(ctx.job, async () => {
    // The use that the agent means may so far be only in its transcript.
    const { newUses } = await readTranscripts(ctx, { named: [], latest: LIVE_TRANSCRIPTS })
    if (newUses > 0) await rescoreUse(ctx)
    const skill = requireSkill(ctx, input.id)
    const outcome = { tool: input.tool ?? 'other', skill, cwd: input.cwd, good: input.outcome === 'good' }
    if (!recordOutcome(ctx, outcome)) {
      // It may be in an old conversation that was taken up again.
      await refreshUsage(ctx)
      if (!recordOutcome(ctx, outcome)) throw new Refusal('error.noRecentUse', { skill: skill.id })
    }
    await rescoreUse(ctx, [skill.uid])
    return { id: skill.id }
  })
}
