import { z } from 'zod'
import type { Message } from '../messages.ts'
import type { Match } from '../model/agents.ts'
import type { Listing } from '../model/listing.ts'
import {
  TEMPLATES,
  type SkillDetail,
  type SkillSummary,
  type SourceSkill,
  type TrashItem,
} from '../model/skill.ts'
import { change, diskPath, job, label, query, skillId, skillIds, sourceText } from './declare.ts'
import { conflictChoices } from './targets.ts'
import { CLASH_CHOICES, type MarketplacePlugin } from '../model/sources.ts'
import { TRIAL_VERSIONS } from '../model/trials.ts'

const from = {
  source: sourceText,
  /** A branch, tag or commit. */
  ref: z.string().trim().min(1).max(255).optional(),
  /** One plugin of a marketplace. */
  plugin: label.optional(),
}

export const libraryCommands = {
  /** Best first. */
  'skills.list': query<SkillSummary[]>()(() => ({ builtins: z.boolean().optional() })),
  /** The same list as the window takes it. With `limit`, only the best. With `since`, a listing's `version`, only what has changed if that is known. */
  'skills.listing': query<Listing>()(() => ({
    limit: z.int().positive().optional(),
    since: z.string().optional(),
    /** The `next` of the listing that `since` names. If that is forgotten, the list starts over. */
    from: z.int().positive().optional(),
  })),
  /** Library's search, by words and meaning: the best skills and those near them. It never waits for vectors. */
  'skills.search': query<Match[]>()(() => ({
    text: z.string().max(1_000_000),
    among: z.array(skillId).optional(),
  })),
  /** Loads the search model and updates the index, so that the first search need not. */
  'skills.prepareSearch': job<object>({ repeatable: true })(),
  'skills.show': query<SkillDetail>()(() => ({ id: skillId, withTargets: z.boolean().optional() })),
  /** `named`: the source's own text picks these skills, as `owner/repo@skill` does. */
  'skills.inspectSource': job<{
    skills: SourceSkill[]
    plugins: MarketplacePlugin[]
    named: boolean
    /** The tools that a pasted command installs to. */
    tools: string[]
    notices: Message[]
  }>()(() => from),
  /** Without `skills`, every skill in the source that is not set aside. */
  'skills.add': change(() => ({
    ...from,
    skills: z.array(z.string().min(1)).min(1).optional(),
    /** These get the skills in the same operation. Without it, the tools that a pasted command names do. */
    tools: z.array(z.string().min(1)).optional(),
    project: diskPath.optional(),
    ...conflictChoices,
    link: z.boolean().optional(),
    onClash: z.enum(CLASH_CHOICES).default('keep-both'),
    /** Takes the files that `skills.inspectSource` has just fetched. */
    asListed: z.boolean().optional(),
  })),
  'skills.create': change(() => ({
    name: label,
    description: z.string().trim().max(1024).optional(),
    template: z.enum(TEMPLATES).default('basic'),
    language: z.enum(['en', 'zh-CN']).optional(),
  })),
  'skills.remove': change(() => ({ ids: skillIds })),
  'skills.annotate': change(() => ({
    ids: skillIds,
    addTags: z.array(label).optional(),
    removeTags: z.array(label).optional(),
    note: z.string().max(20_000).optional(),
    /** The note when typing began. A change that came since is kept too. */
    noteBase: z.string().optional(),
    /** `null` returns to the automatic category. */
    category: label.nullable().optional(),
    pinned: z.boolean().optional(),
  })),
  /** Makes a project's skill available everywhere. */
  'skills.promote': change(() => ({ ids: skillIds })),
  /** During a trial, `version` says whose latest use is meant. */
  'skills.rate': change(() => ({
    id: skillId,
    rating: z.enum(['good', 'bad']),
    version: z.enum(TRIAL_VERSIONS).optional(),
  })),
  /** With neither `ids` nor `project`, everything in the tools' global folders. */
  'skills.adopt': change(() => ({
    ids: skillIds.optional(),
    project: diskPath.optional(),
    /** Also lets Claude Code read the files of linked skills. */
    allowRead: z.boolean().optional(),
  })),
  'skills.eject': change(),
  'trash.list': query<TrashItem[]>()(),
  /** `id` is the item's id, or the id of a removed skill. */
  'trash.restore': change(() => ({ id: z.string().min(1) })),
}
