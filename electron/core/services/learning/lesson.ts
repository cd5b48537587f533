/** Something in a conversation that a skill could learn from. Numbers are indexes into its turns. */
export interface Lesson {
  kind: 'correction' | 'fix'
  /** The person's correction, or the command that failed. */
  turn: number
  /** In order, with `turn` among them. A fix ends with the command that worked. */
  evidence: number[]
  /** The skill that was in use. */
  skill: string | undefined
  /** From 0 to 1, for ranking. */
  strength: number
}

export type Finding = Omit<Lesson, 'skill'>
