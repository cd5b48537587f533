import { constants, setPriority } from 'node:os'
import { Refusal } from '#shared/errors.ts'
import { describeForTerminal } from '#shared/messages.ts'
import type { EmbeddingStatus } from '#shared/model/embeddings.ts'
import { asDefaultOf, group, reading, type Cli } from '../define.ts'
import { lines } from '../terminal.ts'

const statusText = ({ state, said, folder, skills }: EmbeddingStatus): string =>
  lines(
    describeForTerminal(said),
    state === 'ready' && `Folder: ${folder}\n${skills.ready} of ${skills.total} skills have their vectors.`,
  )

export function declareEmbeddings({ program, session }: Cli): void {
  const embeddings = group(
    program,
    'embeddings',
    'download, check or remove the model that searches by meaning',
    'embeddings download',
  )

  reading(asDefaultOf(embeddings), 'status', 'say whether it works', 'embeddings status').action(async () =>
    session.show(await session.look('embeddings.status', {}), statusText),
  )

  reading(embeddings, 'download', 'download or repair it', 'embeddings download').action(async () => {
    const status = await session.look('embeddings.download', {})
    const { pending } = await session.call('embeddings.fill', { pace: 'detached' })
    session.show(status, () => lines(statusText(status), pending > 0 && 'The rest follow in the background.'))
  })

  reading(embeddings, 'index', 'give every skill its vectors now', 'embeddings index')
    .option('--background', 'use one core at low priority, unless another process is at it')
    .action(async ({ background }) => {
      // Not the lowest, because it holds the library's lock at the end, and others would wait on a busy machine.
      if (background) setPriority(constants.priority.PRIORITY_BELOW_NORMAL)
      if (background) await session.call('embeddings.fill', { pace: 'background' })
      else await session.look('embeddings.fill', { pace: 'waiting' })
      const status = await session.call('embeddings.status', {})
      if (status.state !== 'ready') throw Refusal.of(status.said)
      session.show(status, statusText)
    })

  reading(embeddings, 'remove', 'delete it, and stop offering it', 'embeddings remove').action(async () =>
    session.show(await session.call('embeddings.remove', {}), statusText),
  )
}
