/** Something in a conversation that a skill could learn from. Numbers are indexes into its turns. */
export interface Lesson {
  kind: 'correction' | 'fix'
  /** The person's correction, or the command that failed. */
  turn: number
  /** In order, with `turn` among them. A fix ends with the command that worked. */
  evidence: number[]
  /** Which passage of a long message holds the correction. */
  passage?: number | undefined
  /** The skill that was in use. */
  skill: string | undefined
  /** From 0 to 1, for ranking. */
  strength: number
}

export type Finding = Omit<Lesson, 'skill'>

/** A person's turn that follows some work of the agent's, with what surrounds it. */
export interface Exchange {
  turn: number
  evidence: number[]
  passage: Lesson['passage']
  /** The person's turn before this one. */
  request: string
  /** The end of the agent's last words, after the passage of them that the person takes up. */
  report: string
  /** The agent's last commands, and the files that it edited. */
  actions: string[]
  interrupted: boolean
  /** The person spoke while turning down a call. */
  rejects: boolean
  /** The person's own words, or one passage of them. */
  said: string
  /** The part of the agent's answer that takes them up. Empty if none does. */
  reply: string
  /** Whether the agent said anything at all. */
  isAnswered: boolean
  actionsAfter: string[]
}
