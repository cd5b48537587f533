/** One thing that happened in a conversation between a person and an agent. */
export type Turn =
  | { kind: 'person'; text: string }
  | { kind: 'agent'; text: string }
  | { kind: 'skill'; name: string }
  | { kind: 'run'; command: string; failed: boolean; output: string }
  | { kind: 'edit'; path: string }
  | { kind: 'interrupt' }
