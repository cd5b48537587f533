/** One thing that happened in a conversation between a person and an agent. */
export type Turn =
  /** With `rejects`, the words were typed while turning down a call of the agent's. */
  | { kind: 'person'; text: string; rejects?: true }
  | { kind: 'agent'; text: string }
  | { kind: 'skill'; name: string }
  | { kind: 'run'; command: string; failed: boolean; output: string }
  | { kind: 'edit'; path: string }
  | { kind: 'interrupt' }
