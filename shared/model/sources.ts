import type { Message } from '../messages.ts'

/** Where a skill came from, and so where its updates come from. */
export interface Origin {
  kind: 'git' | 'folder' | 'archive' | 'site' | 'npm'
  /** A git URL without credentials, a local path, a site with a `.well-known` index, or `npm:NAME`. */
  url: string
  /** The branch, tag, commit or npm version that was asked for; `null` follows the default. */
  ref: string | null
  /** The skill's folder in the source, or `.`; `null` until an update has found it. */
  path: string | null
  /** The commit or npm version that was last installed. */
  revision: string | null
}

/** False for the user's own folders and archives. */
export const isFetched = (kind: Origin['kind'] | undefined): kind is 'git' | 'site' | 'npm' =>
  kind === 'git' || kind === 'site' || kind === 'npm'

/** Something in a skill's files that a person should look at before an agent follows it. */
export interface Risk {
  /** The same for the same text in the same file, whichever line it moves to. */
  key: string
  rule: 'download-and-run' | 'credentials' | 'hidden-text' | 'override' | 'wide-tools'
  /** A `serious` one keeps the skill from agents until it is dismissed. */
  severity: 'serious' | 'caution'
  path: string
  line: number
  /** The line, shortened, with hidden characters spelled out. */
  excerpt: string
  said: Message
}

/** What a person sees of a skill before it is installed or updated. */
export interface SkillLook {
  skill: string
  description: string
  files: { path: string; size: number; script: boolean }[]
  listingTokens: number
  bodyTokens: number
  /** The most similar skill already in the library. */
  overlap: { id: string; similarity: number } | null
  risks: Risk[]
}

/** A plugin that a Claude marketplace repository lists. */
export interface MarketplacePlugin {
  name: string
  description: string
  /** It lives in another repository, so its skills show only once it is chosen. */
  elsewhere: boolean
}

/** `gone`: the source no longer has this skill. `failed`: the source could not be fetched. */
export type UpdateState = 'current' | 'available' | 'conflict' | 'gone' | 'failed'

export interface UpdateReport {
  skills: { id: string; state: UpdateState; said: Message | null }[]
  /** Skills that a source has gained since it was last installed or updated from. Add one by `source` and `path`. */
  newSiblings: { source: string; path: string; name: string; description: string }[]
}

/** One file that both sides changed. A text is `null` where that side has no file, or it is not text. */
export interface FileConflict {
  path: string
  mine: string | null
  theirs: string | null
  /** Both, with conflict markers, for a person to edit; `null` if only one side can be chosen. */
  merged: string | null
  /** Which side removed the file, if one did. */
  removedBy: 'mine' | 'theirs' | null
}

/** How a person settles a conflict. A side wins only where both changed the same lines. A text that still has conflict markers is refused. */
export type Settlement = { take: 'mine' | 'theirs' } | { text: string }

export interface Discovery {
  name: string
  /** `owner/repo`, or a site. Install it with `skills.add`, as this `source` and `skills: [skillId]`. */
  source: string
  skillId: string
  installs: number | null
  /** The id of the library skill that came from there. */
  installedAs: string | null
}

/** What another app that shares the library folder has, and we could take over. */
export interface OtherApp {
  /** Its database, metadata folder or `config.json`. */
  path: string
  counts: { sources: number; tags: number; presets: number; projects: number; tools: number }
  /** Taking over would change something. */
  pending: boolean
}

/** What a library receives of a skill: every change, or only its releases and cards. */
export const FOLLOWED = ['working', 'releases'] as const
export type Followed = (typeof FOLLOWED)[number]

/** For one skill, `default` is whatever the remote's other skills have. */
export const FOLLOW_CHOICES = ['default', ...FOLLOWED] as const

export interface SyncStatus {
  remote: string | null
  /** What this library pushes: everything, or these presets. `null` only receives. */
  share: { all: true } | { presets: string[] } | null
  /** `all` is an earlier version's default. Until the user chooses, nothing new is pushed. */
  unchosen?: true
  follow: Followed
  /** Every skill that both sides have. */
  followed: { id: string; what: (typeof FOLLOW_CHOICES)[number] }[]
  lastSync: number | null
  /** Why the last automatic sync did not finish. */
  trouble?: Message | undefined
  /** Shared skills that have changed here since. */
  unpushed: string[]
  waiting: number
}

export const CLASH_CHOICES = ['keep-both', 'replace', 'skip'] as const
export type ClashChoice = (typeof CLASH_CHOICES)[number]

export const EXPORT_FORMATS = ['skill', 'zip', 'folder'] as const
export type ExportFormat = (typeof EXPORT_FORMATS)[number]
