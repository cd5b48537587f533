import type { wrapLanguageModel } from 'ai'

/** The AI SDK's interface to one vendor's model. */
export type ChatModel = ReturnType<typeof wrapLanguageModel>
export type ChatRequest = Parameters<ChatModel['doGenerate']>[0]
export type ChatReply = Awaited<ReturnType<ChatModel['doGenerate']>>
export type Generate = (request: ChatRequest) => Promise<ChatReply>
