import { create } from 'zustand'
import { describe, type Language, type Message, type MessageParams } from '#shared/messages.ts'
import { languageOf, translate, type UiKey } from '#shared/ui-strings.ts'

export const systemLanguage = languageOf(navigator.language)

/** The root subscribes to this, and every screen is drawn again below it. */
export const useLanguage = create<Language>(() => systemLanguage)

export const t = (key: UiKey, params?: MessageParams): string =>
  translate(useLanguage.getState(), key, params)

export const say = (said: Message): string => describe(said, useLanguage.getState())
