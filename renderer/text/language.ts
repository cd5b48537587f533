import { create } from 'zustand'
import { describe, type Language, type Message, type MessageParams } from '#shared/messages.ts'
import { describeIn, languageOf, translate, type UiKey, type UiParams } from '#shared/ui-strings.ts'

export const systemLanguage = languageOf(navigator.language)

/** The root subscribes to this, and every screen is drawn again below it. */
export const useLanguage = create<Language>(() => systemLanguage)

export const t = (key: UiKey, params?: UiParams): string => translate(useLanguage.getState(), key, params)

/** Empty until the library is open. */
export const useHome = create<string>(() => '')

export function shortenPath(path: string): string {
  const home = useHome.getState()
  return home && path.startsWith(home) && /^(?:$|[/\\])/.test(path.slice(home.length))
    ? `~${path.slice(home.length)}`
    : path
}

/** Words what the core said, with its paths shortened. */
export function say({ code, params }: Message): string {
  const word = (value: MessageParams[string]) =>
    typeof value === 'number' ? value : typeof value === 'string' ? shortenPath(value) : say(value)
  const worded = Object.entries(params).map(([name, value]) => [name, word(value)] as const)
  const language = useLanguage.getState()
  // Other numbers are lines, years and the like, which take no separator.
  const { count } = params
  const grouped = typeof count === 'number' && count > 999 && { count: count.toLocaleString(language) }
  return describeIn(language, { code, params: { ...Object.fromEntries(worded), ...grouped } })
}

/** A person's reason stays as typed. A reason that we wrote is stored in English, so it is translated from the summary's `why`. */
export const sayReason = (reason: string, { params: { why } }: Message): string =>
  typeof why === 'object' && describe(why) === reason ? say(why) : reason
