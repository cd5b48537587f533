/** What another program or a person's editor did to a skill. `updated` is a plugin's change. */
export const NEWS_EVENTS = ['changed', 'gone', 'added', 'updated'] as const
export type NewsEvent = (typeof NEWS_EVENTS)[number]

export interface SkillNews {
  id: string
  /** It lies in a tool's folder, so no history of it is kept until it is adopted. */
  adoptable: boolean
  /** For a change to a skill that has a history, the iterations before and after it. */
  iterations: { from: number; to: number } | null
}

/** Skills to which the same thing happened since the news was last marked as seen. */
export interface NewsEntry {
  key: string
  event: NewsEvent
  /** Each plugin has entries of its own. */
  plugin: string | null
  /** The folders that hold, or held, these skills. Empty for a plugin. */
  folders: string[]
  /** When the latest of them was noticed. */
  at: number
  skills: SkillNews[]
}
