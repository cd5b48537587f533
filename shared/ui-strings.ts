import en from '#resources/locales/en/ui.json' with { type: 'json' }
import zhCore from '#resources/locales/zh-CN/core.json' with { type: 'json' }
import zh from '#resources/locales/zh-CN/ui.json' with { type: 'json' }
import { describe, type Language, type Message } from './messages.ts'

export type UiKey = Exclude<keyof typeof en, `${string}_one`>
export type UiParams = Record<string, string | number>

const catalogues: Record<Language, Record<string, string | undefined>> = {
  en,
  'zh-CN': zh satisfies Record<UiKey, string>,
}

export const isUiKey = (key: string): key is UiKey => Object.hasOwn(en, key)

export const languageOf = (locale: string): Language => (locale.startsWith('zh') ? 'zh-CN' : 'en')

export function translate(language: Language, key: UiKey, params: UiParams = {}): string {
  const catalogue = catalogues[language]
  const template = (params.count === 1 && catalogue[`${key}_one`]) || catalogue[key] || key
  return template.replaceAll(
    /\{\{(\w+)\}\}/g,
    (_, name: string) => params[name]?.toLocaleString(language) ?? '',
  )
}

/** Kept out of messages.ts, so that the command line and the hooks do not load the Chinese messages. */
export const describeIn = (language: Language, said: Message): string =>
  language === 'en' ? describe(said) : describe(said, zhCore)
