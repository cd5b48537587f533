import en from '#resources/locales/en/core.json' with { type: 'json' }

export type Language = 'en' | 'zh-CN'
export type MessageCode = Exclude<keyof typeof en, `${string}_${'named' | 'one' | 'cli'}`>
export type MessageParams = Record<string, string | number | Message>

/** What the core says, kept as data so that each front end can word it in its own language. */
export interface Message {
  code: MessageCode
  params: MessageParams
}

type Catalogue = Record<MessageCode, string> & Record<string, string | undefined>

const english: Catalogue = en

export const message = (code: MessageCode, params: MessageParams = {}): Message => ({ code, params })

function fill(template: string, params: MessageParams, catalogue: Catalogue): string {
  return template.replaceAll(/\{\{(\w+)\}\}/g, (_, name: string) => {
    const value = params[name] ?? ''
    return typeof value === 'object' ? describe(value, catalogue) : String(value)
  })
}

/** With a count of 1, `_named` names the skill, in every language. `_one` is only the English singular. */
export function describe({ code, params }: Message, catalogue = english): string {
  const singular = params.count === 1 ? (catalogue[`${code}_named`] ?? catalogue[`${code}_one`]) : undefined
  return fill(singular ?? catalogue[code] ?? code, params, catalogue)
}

/** The English text, followed by the next step as a command where there is one. */
export function describeForTerminal(said: Message): string {
  const nextStep = english[`${said.code}_cli`]
  return nextStep ? `${describe(said)} ${fill(nextStep, said.params, english)}` : describe(said)
}
