import type { Message } from '../messages.ts'

export const RUNNABLE_KINDS = ['atomic', 'workflow', 'retrieval', 'creative'] as const
export const INPUT_TYPES = ['string', 'integer', 'number', 'boolean', 'array', 'object'] as const

export type Values = Record<string, unknown>

export interface ManifestInput {
  name: string
  type: (typeof INPUT_TYPES)[number]
  description?: string
  required: boolean
  default?: unknown
  enum?: unknown[]
  /** Limits on the length of a text or an array. */
  min_length?: number
  max_length?: number
  min?: number
  max?: number
  /** A regular expression that a text must contain. */
  pattern?: string
  /** `type` is our guess, so any value passes. */
  untyped?: boolean
  /** The code reads it with no default, so a request without it is only offered. */
  expected?: boolean
}

/** `manifest.yaml`, or an executor's `config.yaml`, with its defaults filled in. */
export interface Manifest {
  name: string
  description: string
  version: string
  schema_version: number
  kind: (typeof RUNNABLE_KINDS)[number]
  trigger: {
    keywords: string[]
    patterns: string[]
    threshold: number
    domain: string
    priority: number
    /** `all`: a text needs every keyword. `offer`: no text runs it directly. */
    mode?: 'any' | 'all' | 'offer'
  }
  inputs: ManifestInput[]
  /** None are declared, so it takes any. */
  open_inputs?: boolean
  /** A JSON Schema. */
  outputs: Values
  executor: {
    /** `null` for a `handler.py` that has a `handler(args)` function. */
    command: string[] | null
    /** True unless the manifest says otherwise. */
    writes: boolean
    timeout_s: number
    memory_mb: number
    output_kb: number
    /** The variables that the handler may see. */
    env: string[]
    /** Stands in once the retries are used up. */
    fallback: { output: Values } | { command: string[] } | null
    /** It may run its `prompt.md` through the user's model. */
    model?: boolean
    /** The handler is the class in `executor.py`. */
    isClass?: boolean
    /** All of `config.yaml`, for that class. It may hold secrets, so only the trusted copy has it. */
    config?: Values
  }
  replies: { success?: string; failed?: string; rejected?: string }
}

export interface Runnable {
  id: string
  /** The name of the file that the manifest is read from. */
  file: string
  /** `null` if it cannot be read; `problems` then says why. */
  manifest: Manifest | null
  problems: Message[]
  /** `changed`: other code of this skill was trusted before. */
  trust: 'trusted' | 'changed' | 'untrusted'
  /** The prompt hook may run it. */
  onPrompt: boolean
  /** Set while calls run a canary's release. The other fields describe the skill's folder. */
  served: { manifest: Manifest; trusted: boolean } | null
}

export const ERROR_TYPES = [
  'input',
  'untrusted',
  'setup',
  'busy',
  'handler',
  'crash',
  'timeout',
  'memory',
  'output-size',
  'output',
] as const
export type ErrorType = (typeof ERROR_TYPES)[number]

export interface RunResult {
  status: 'success' | 'failed' | 'rejected' | 'pending'
  output: unknown
  /** From the skill's reply template, or else `said` in English. */
  message: string
  requestId: string
  schema_version: number
  error: ErrorType | null
  /** Set if the message comes from Skills Manager and not from the skill. */
  said: Message | null
  /** The fallback answered. */
  degraded: boolean
  /** Where the files are that a write left in its working folder. */
  filesIn?: string
}

/** Nothing has run, and a person can confirm it. A `pending` from the handler itself has run. */
export const awaitsConfirmation = ({ said }: RunResult): boolean =>
  said?.code === 'run.pending' || said?.code === 'run.pendingForPerson'

export type Caller = 'app' | 'cli' | 'mcp' | 'hook'

/** One line of the call log. It holds no input or output values. */
export interface Call {
  requestId: string
  skill: string
  version: string
  at: number
  caller: Caller
  status: RunResult['status']
  error: ErrorType | null
  /** The end of what the handler said went wrong, without secrets. */
  detail: string | null
  degraded: boolean
  attempts: number
  milliseconds: number
}

/** Below this confidence, a skill is not even offered. */
export const OFFER_FROM = 0.4

export interface RouteCandidate {
  id: string
  domain: string
  priority: number
  confidence: number
  threshold: number
  /** What its patterns took from the text. */
  input: Values
  /** Why it has this confidence, or why it does not run directly. */
  reasons: Message[]
}

export interface Route {
  /** `run` goes straight to the first candidate; `offer` leaves the choice to a model. */
  decision: 'run' | 'offer' | 'none'
  candidates: RouteCandidate[]
  /** Skills left out because patterns took too long on this text. */
  skipped?: string[]
}
