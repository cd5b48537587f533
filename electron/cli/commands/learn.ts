import { Option } from '@commander-js/extra-typings'
import { Refusal } from '#shared/errors.ts'
import { LESSONS_SHOWN, type SuggestedLesson } from '#shared/model/learning.ts'
import { costText } from '#shared/test-outcomes.ts'
import { asDefaultOf, changing, group, reading, type Cli } from '../define.ts'
import { suggestionsText, suggestionText } from '../lesson-text.ts'
import type { Session } from '../session.ts'
import { maxCostOption, modelOption, outlastingAgents } from '../spending.ts'
import { agrees, isInteractive, print, warn } from '../terminal.ts'
import { estimateText } from '../test-text.ts'
import { cardOf, FIELDS } from './cards.ts'

const READING_IS_OFF = 'Transcripts are not read for lessons. To turn that on: settings --read-prompts on'

interface Spending {
  model?: string | undefined
  maxCost?: number | undefined
}

/** The model in the settings was chosen for other work, so words from transcripts go to it only after a yes. */
async function draftedByModel(
  session: Session,
  suggestions: SuggestedLesson[],
  { model, maxCost }: Spending,
): Promise<SuggestedLesson[] | undefined> {
  if (suggestions.length === 0) return undefined
  const input = { keys: suggestions.map(({ key }) => key), model, maxCostUsd: maxCost }
  const plan = await session.call('learning.plan', input)
  if (plan.modelCalls === 0) return undefined
  warn(estimateText(plan))
  if (!model && !(await agrees(`Send the quoted evidence to ${plan.model}, with secrets hidden?`)))
    return undefined
  const { cards, cost } = await outlastingAgents(session.call('learning.draft', input))
  warn(`Drafted by ${plan.model}. ${costText(cost)}`)
  return suggestions.map((each) => ({ ...each, card: cards[each.key] ?? each.card }))
}

export function declareLearn({ program, session }: Cli): void {
  const learn = group(program, 'learn', 'find lessons in past conversations, and keep them as cards', 'learn')

  reading(asDefaultOf(learn), 'find', 'suggest cards from corrections and fixed commands', 'learn --offline')
    .option('--all', `show more than the best ${LESSONS_SHOWN}`)
    .addOption(new Option('--offline', 'draft the cards here, even if a model is set').conflicts('model'))
    .addOption(modelOption())
    .addOption(maxCostOption())
    .action(async ({ all, offline, json, ...spending }) => {
      await session.look('learning.find', {})
      const { suggestions, isOn } = await session.call('learning.list', {})
      const shown = all ? suggestions.length : LESSONS_SHOWN
      const canAsk = isInteractive() && !json
      const wantsModel = !offline && (spending.model ?? canAsk)
      const drafted = wantsModel && (await draftedByModel(session, suggestions.slice(0, shown), spending))
      if (!drafted || !canAsk) {
        const listed = drafted ? [...drafted, ...suggestions.slice(shown)] : suggestions
        if (drafted) warn("A model's drafts are not stored. To keep one: learn keep KEY --model NAME")
        return session.show({ suggestions: listed, isOn }, () =>
          isOn ? suggestionsText(listed, shown) || 'No new lessons were found.' : READING_IS_OFF,
        )
      }
      // A draft is stored only once it is kept, so this is the time to decide.
      for (const each of drafted) {
        print(`\n${suggestionText(each)}`)
        if (await agrees('Keep this card?'))
          await session.change('learning.keep', { key: each.key, card: each.card })
      }
    })

  changing(learn, 'keep <key>', 'add a suggested card to its skill', 'learn keep 3f9a01c2')
    .option('--skill <id>', 'add it to this skill instead')
    .option(...FIELDS.title)
    .option(...FIELDS.solution)
    .option(...FIELDS.scenario)
    .option(...FIELDS.problem)
    .option(...FIELDS.rootCause)
    .option(...FIELDS.antiPattern)
    .addOption(modelOption().conflicts('dryRun'))
    .addOption(maxCostOption())
    .action(async (key, flags) => {
      const found = (await session.look('learning.list', {})).suggestions.find((each) => each.key === key)
      if (!found) throw new Refusal('learning.noSuchSuggestion', { key })
      const [drafted = found] = (flags.model ? await draftedByModel(session, [found], flags) : []) ?? []
      const card = { ...drafted.card, ...cardOf(flags), source: found.card.source }
      await session.change('learning.keep', { key, id: flags.skill, card })
    })

  changing(learn, 'dismiss <key>', 'turn a suggested card down for good', 'learn dismiss 3f9a01c2').action(
    (key) => session.change('learning.dismiss', { key }),
  )
}
