import type { Context } from '#core/foundation/context/context.ts'
import type { Environment } from '#core/foundation/disk/paths.ts'
import type { Fields } from '#core/foundation/transcripts/json.ts'
import type { Recipe } from './recipe.ts'

/** How to get one completion out of an agent: no tools, skills, hooks or transcript. The prompt goes to standard input. */
export interface ModelProgram extends Pick<Recipe, 'command' | 'server'> {
  /** `instructions` is a file, because they can be longer than a command line may be. */
  start: (
    ctx: Context,
    call: { cwd: string; instructions: string; id: string; maxUsd: number },
  ) => { args: string[]; env: Environment }
  /** Whether the answer stopped at the model's output limit. */
  isAnswerCut?: (records: Fields[]) => boolean
}
