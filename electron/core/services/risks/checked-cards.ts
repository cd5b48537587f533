import { recorded } from '#shared/model/lessons.ts'
import type { Card } from '#shared/model/skill.ts'
import type { Context, LightContext } from '#core/foundation/context/context.ts'
import { abridge, decodeText } from '#core/foundation/disk/text.ts'
import { SkillSecrets } from '#core/foundation/secrets/skill.ts'
import { checksumOf, type CardFile } from '#core/services/cards/card-files.ts'
import { cardFrom } from '#core/services/cards/card-index.ts'
import { knownErrorsOf, type KnownErrors } from '#core/services/cards/known-errors.ts'
import { risksInFile, seriousKeys } from './scan.ts'

/** A card as a hook hands it to an agent. */
export interface CheckedCard extends KnownErrors {
  slug: string
  path: string
  text: string
  /** Says which requests the card is for. */
  scenario: string
}

export interface CheckedCards {
  /** Of the files that these were made from. */
  checksum: string
  /** The keys of the serious risks in them. */
  risks: string[]
  cards: CheckedCard[]
}

const CARD_CHARACTERS = 800
const LONGEST = { title: 120, context: 160 }

/** The solution has whatever room the title and the problem leave, and the rest comes only if it fits whole. */
function shortText(card: Card): string {
  const line = (label: string, value: string): string => recorded(value) && `\n${label}: ${value}`
  const context = line('Problem', card.problem) || line('Scenario', card.scenario)
  let text =
    abridge(card.title, LONGEST.title) +
    abridge(context, LONGEST.context) +
    (line('Solution', card.solution) || (card.extra && `\n${card.extra}`))
  for (const more of [line('Avoid', card.antiPattern), line('Cause', card.rootCause)])
    if (text.length + more.length <= CARD_CHARACTERS) text += more
  // Nothing in it is invisible, and it cannot close the tags that a client wraps it in.
  const plain = text.replaceAll(/[^\P{Cc}\n\t]|\p{Cf}/gu, '').replaceAll('</', '< /')
  return abridge(plain.replaceAll(/\n+/g, '\n  '), CARD_CHARACTERS)
}

export const seriousRisksIn = (files: CardFile[]): string[] =>
  seriousKeys(files.flatMap(({ path, size, bytes }) => risksInFile(path, size, () => bytes)))

/** Looks for risks and hides secrets. That is too slow for every hook call, so the matcher's index keeps the result. */
export function checkCards(
  ctx: LightContext & Pick<Context, 'keys'>,
  folder: string,
  files: CardFile[],
): CheckedCards {
  const secrets = new SkillSecrets(ctx, folder)
  const cards = files.flatMap(({ path, bytes }) => {
    const card = bytes.length > 0 && cardFrom(path, secrets.hide(decodeText(bytes), path))
    return card
      ? {
          slug: card.slug,
          path,
          text: shortText(card),
          scenario: abridge(card.scenario, CARD_CHARACTERS),
          ...knownErrorsOf(card),
        }
      : []
  })
  return { checksum: checksumOf(files), risks: seriousRisksIn(files), cards }
}
