import en from '#resources/locales/en/core.json' with { type: 'json' }
import zh from '#resources/locales/zh-CN/core.json' with { type: 'json' }

export type Language = 'en' | 'zh-CN'
export type MessageCode = Exclude<keyof typeof en, `${string}_one` | `${string}_cli`>
export type MessageParams = Record<string, string | number | Message>

/** What the core says, kept as data so that each front end can word it in its own language. */
export interface Message {
  code: MessageCode
  params: MessageParams
}

const catalogues: Record<Language, Record<string, string | undefined>> = {
  en,
  'zh-CN': zh satisfies Record<MessageCode, string>,
}

export const message = (code: MessageCode, params: MessageParams = {}): Message => ({ code, params })

function fill(template: string, params: MessageParams, language: Language): string {
  return template.replaceAll(/\{\{(\w+)\}\}/g, (_, name: string) => {
    const value = params[name] ?? ''
    return typeof value === 'object' ? describe(value, language) : String(value)
  })
}

export function describe({ code, params }: Message, language: Language = 'en'): string {
  const catalogue = catalogues[language]
  const singular = params.count === 1 ? catalogue[`${code}_one`] : undefined
  return fill(singular ?? catalogue[code] ?? code, params, language)
}

/** The English text, followed by the next step as a command where there is one. */
export function describeForTerminal(said: Message): string {
  const nextStep = catalogues.en[`${said.code}_cli`]
  return nextStep ? `${describe(said)} ${fill(nextStep, said.params, 'en')}` : describe(said)
}
