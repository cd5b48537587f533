import type { Message } from '../messages.ts'

/** The state of the model that lets searches go by meaning. Unless it is `ready`, they go by words. */
export interface EmbeddingStatus {
  state: 'ready' | 'absent' | 'damaged' | 'crashed' | 'wrong-folder' | 'cannot-store'
  said: Message
  folder: string
  /** The folder is the user's own, named by SKILLS_MANAGER_EMBEDDINGS. */
  isGiven: boolean
  /** What a download fetches. */
  source: { model: string; megabytes: number; host: string }
  /** Whether first run, `tidy` and `connect` download it. `null` where it is there, or cannot be fetched. */
  step: 'wanted' | 'declined' | null
  /** How many skills have their vectors. */
  skills: { ready: number; total: number }
}
