import { z } from 'zod'
import type { Discovery } from '#shared/model/sources.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { ask, oddReply } from '#core/foundation/network/services.ts'
import { isRepositoryName, type GitHubSkill } from './github.ts'

export type Listing = Omit<Discovery, 'installedAs'>

/** The id is shown in a command to run, so it must not contain shell syntax. */
const SKILL_ID = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._:-]{0,127}$/u

const rowSchema = z.object({
  id: z.string().optional().catch(undefined),
  skillId: z.string().optional().catch(undefined),
  name: z.string().trim().min(1).max(200),
  // A site is listed by its domain.
  source: z.union([
    z.string().refine(isRepositoryName),
    z
      .string()
      .regex(z.regexes.domain)
      .transform((domain) => `https://${domain}`),
  ]),
  installs: z.int().min(0).nullable().catch(null),
})
const replySchema = z.object({ skills: z.array(rowSchema.nullable().catch(null)) })

/** Searches skills.sh. `rows` also counts the rows that were skipped as unusable. */
export async function searchDirectory(
  ctx: Context,
  parameters: { q: string; limit: string; owner?: string },
): Promise<{ listings: Listing[]; rows: number }> {
  const reply = await ask(ctx, 'skills.sh', `/api/search?${new URLSearchParams(parameters).toString()}`)
  const { data } = replySchema.safeParse(reply.body)
  if (reply.status !== 200 || !data) throw oddReply('skills.sh', reply)
  const listings = new Map<string, Listing>()
  for (const { id, name, source, installs, ...row } of data.skills.filter((each) => each !== null)) {
    const skillId = row.skillId ?? id?.split('/').at(-1) ?? name
    const key = `${source}/${skillId}`.toLowerCase()
    if (SKILL_ID.test(skillId) && !listings.has(key))
      listings.set(key, { name: name.replaceAll(/[\p{Cc}\p{Cf}]/gu, ''), source, skillId, installs })
  }
  return { listings: [...listings.values()], rows: data.skills.length }
}

export const slugOf = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replaceAll(/[\s_]+/g, '-')

/** What skills.sh may call a skill, likeliest first: its id there comes from the front matter's name. */
export const slugsOf = ({ name, folder, link_name }: GitHubSkill): string[] =>
  [name, folder ?? link_name].map(slugOf)
