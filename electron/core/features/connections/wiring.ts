import type { Connector, Wiring } from '#core/foundation/clients/common/wiring.ts'
import { requireClient } from '#core/foundation/clients/require-client.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { hookCommand, serverCommand } from './launcher.ts'

/** What connecting puts in the tool's folders on this machine. Refuses a tool that we cannot connect. */
export async function wiringOf(ctx: Context, tool: string): Promise<Wiring & Pick<Connector, 'trust'>> {
  const { wiring, trust, windowsShells } = await requireClient('connection', tool).connection()
  return {
    ...wiring(ctx, { hook: hookCommand(ctx, tool, windowsShells), server: serverCommand(ctx, tool) }),
    trust,
  }
}
