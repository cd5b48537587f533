import type { Message } from '../messages.ts'
import type { ChangeResult } from './plan.ts'

/** The skills that a tool tells the model of, apart from those that come with it. */
export interface ListSize {
  skills: number
  tokens: number
}

export interface TidiedTool {
  tool: string
  toolName: string
  before: ListSize
  after: ListSize
  /** Names in the tool's list. */
  kept: string[]
  hidden: string[]
  restored: string[]
  /** What it goes by, and what happens, in plain words. */
  lines: Message[]
}

/** A mostly unused plugin, which can be switched off while its skills live on in the library. */
export interface PluginOffer {
  plugin: string
  tool: string
  /** This plan switches it off. */
  accepted: boolean
  said: Message
  consequences: Message[]
}

export interface TidyReport {
  tools: TidiedTool[]
  plugins: PluginOffer[]
  /** What happens in the library. */
  lines: Message[]
}

export type TidyResult = ChangeResult & { tidy: TidyReport }
