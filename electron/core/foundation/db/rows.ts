import type { SkillKind } from '#shared/model/skill.ts'
import type { UpdateState } from '#shared/model/sources.ts'
import type { LinkMode } from '#shared/model/targets.ts'
import type { TestAgent } from '#shared/model/testing.ts'
import type { CanaryVerdict, TrialMode, TrialState, TrialVersion } from '#shared/model/trials.ts'

export type Flag = 0 | 1
export const flag = (value: boolean): Flag => (value ? 1 : 0)

/** A JSON array of strings, as stored. */
export type JsonList = string
export const parseList = (json: JsonList): string[] => (json === '[]' ? [] : (JSON.parse(json) as string[]))

/** What a skill is, and what the user has said about it. Operations change these columns. */
export type SkillRecord = {
  /** Never changes, unlike `id`, so everything else refers to this. */
  uid: string
  id: string
  kind: SkillKind
  path: string
  /** Of a skill in place: the path that it was given as, if that leads to `path` through a link. */
  given_path: string | null
  /** The name it arrived with, and is linked under. */
  link_name: string
  project: string | null
  source_url: string | null
  added_at: number
  mutable: Flag
  /** The SKILL.md that a person last accepted. `null` accepts whichever is read next. */
  approved_hash: string | null
  pinned: Flag
  tags: JsonList
  note: string
  category_override: string | null
  pointer_dismissed: Flag
  /** A `StoredOrigin`, as JSON. */
  origin: string | null
  /** Keys of the serious risks that nobody has looked at yet, and of the risks that a person has dismissed. */
  held_for: JsonList
  dismissed_risks: JsonList
  update_state: UpdateState | null
}

/** Read from the skill's folder. Stamps are file metadata: a hint that the hashes need checking. */
export type SkillFacts = {
  missing: Flag
  name: string
  description: string
  auto_category: string
  /** The automatic category rests on the skill's meaning too, and not on its words alone. */
  category_refined: Flag
  manual_only: Flag
  siblings: JsonList
  finding_count: number
  /** What decides whether a client lists it: the codes of its findings, and `MANUAL_FLAG` or `MANUAL_FILE`. */
  load_notes: JsonList
  listing_tokens: number
  points_to_cards: Flag
  card_count: number
  entry_file: string
  entry_hash: string
  entry_stamp: string
  tree_hash: string
  tree_stamp: string
}

/** Written by ranking. */
export type SkillStanding = {
  score: number
  usage_freq: number
  /** A JSON array of numbers. */
  weekly_uses: string
  typed: Flag
  community_score: number | null
  uniqueness: number | null
  closest_uid: string | null
  /** A `VariantOf`, as JSON. */
  variant_of: string | null
  success_rate: number | null
  outcome_good: number
  outcome_total: number
  last_used: number | null
}

export type SkillRow = SkillRecord & SkillFacts & SkillStanding & { category: string }

export type PresetRow = { uid: string; name: string; top: number | null; follow: Flag; members: JsonList }

export type TargetRow = {
  tool: string
  /** Empty for the tool's global folder. */
  project: string
  mode: LinkMode
  presets: JsonList
  switched_on: JsonList
  switched_off: JsonList
  /** The skills that all this resolved to when it was last applied. */
  applied: JsonList
}

/** A link or copy that we put in a tool's folder. `dir` is a real path. */
export type PlacementRow = {
  dir: string
  name: string
  skill_uid: string
  mode: LinkMode
  /** The link's target, or the copy's tree hash. */
  written: string
  /** The link was the user's own before it was adopted. */
  adopted: Flag
  /** The trial whose candidate the link leads to. */
  trial: number | null
  /** A copy of the version that its project is locked to. */
  pinned: Flag
}

/** A skill in a tool's folder that is not one of our placements. `dir` is a real path. */
export type SightingRow = { dir: string; name: string; skill_uid: string; real_path: string; stamp: string }

/** An entry that tidying took out of a tool's list: by one of the tool's own switches, or by removing its link. */
export type HiddenRow = { tool: string; name: string; how: 'manual' | 'off' | 'unlinked'; skill_uid: string }

export type TrashRow = {
  id: string
  at: number
  original_path: string
  /** Relative to the trash folder, so that the library can move. */
  location: string
  /** The removed skill's record, as JSON. */
  skill: string | null
}

export type CustomToolRow = {
  id: string
  name: string
  global_dir: string | null
  project_dir: string | null
  mode: LinkMode
}

/** `files` records, as JSON, what connecting added to each of the tool's files. */
export type ConnectionRow = { tool: string; files: string }

export type ProposalRow = {
  id: number
  skill_uid: string
  /** The SKILL.md that it was written against, and the one it proposes. */
  base: string
  text: string
  author: string
  reason: string
  at: number
  state: 'open' | 'approved' | 'rejected'
  /** An `Evidence`, as JSON. */
  evidence: string | null
}

export type PatrolRow = { skill_uid: string; every_days: number; agent: TestAgent; max_cost_usd: number }

export type NoteRow = {
  id: string
  skill_uid: string
  text: string
  at: number
  author: string
  typed: Flag
  conversation: string | null
  project: string | null
  /** Slugs: of the card that it is an occurrence of, and of one that a person has said it is not. */
  card: string | null
  not_card: string | null
}

/** What is known of the skill that a remote has under `name`. */
type SyncedSkillRow = {
  remote: string
  name: string
  skill_uid: string | null
  /** The files and tags that both sides last agreed on, and the commit at which they did. */
  base: string | null
  tags: JsonList
  revision: string | null
  /** The last iteration whose reason has been pushed. */
  iteration: number
  /** A `Waiting`, as JSON. */
  waiting: string | null
  /** Stamps of the incoming changes that a person has rejected. */
  declined: JsonList
  /** A `Place`, as JSON, if `base` is not the remote's working state at `revision`. */
  place: string | null
}

/** `version` is set if the person said which version of a trial they meant. */
export type RatingRow = {
  id: string
  skill_uid: string
  good: Flag
  at: number
  version: TrialVersion | null
}

export type TrialRow = {
  id: number
  skill_uid: string
  mode: TrialMode
  /** The proposal that promoting approves. */
  proposal: number | null
  /** The name of the candidate's folder, and its SKILL.md and description. */
  name: string
  text: string
  description: string
  /** Of the live SKILL.md when the trial began. */
  current_hash: string
  /** The folders that the trial had to make, and takes away again if they are empty. */
  made: JsonList
  state: TrialState
  started_at: number
  ended_at: number | null
}

/** What a trial in `canary` mode has besides. Calls write `dealt`, `verdict` and `acted`, outside any operation. */
export type CanaryRow = {
  trial: number
  /** Each a `CanaryRelease`, as JSON. */
  candidate: string
  current: string
  percent: number
  ends_at: number
  /** Calls run its snapshots and not the live folder: while it runs, and once withdrawn until the next release. */
  serves: Flag
  dealt: number
  verdict: CanaryVerdict | null
  /** It has been withdrawn for its verdict once. If a person undoes that, the decision is theirs. */
  acted: Flag
}

export type TrialProjectRow = {
  trial: number
  project: string
  /** The names of the tools that get the candidate, and as JSON the `LeftOut`s that may not. */
  tools: JsonList
  left_out: string
  /** Claude Code has the candidate under another name there. */
  aliased: Flag
  /** What we added to Claude Code's local settings: a `FileRecord`, as JSON. */
  settings: string | null
}

/** Code that a person has trusted on this machine. */
export type TrustRow = {
  skill_uid: string
  code_hash: string
  /** As JSON, its `Manifest`, and the stamps of the scripts that it names outside its folder. */
  manifest: string
  outside: string
  /** The key of its list of files in the snapshots. */
  files: string
  at: number
}

/** What a skill was called until `at`. `referrers` are the uids of the skills whose references to it were changed. */
export type RenameRow = Pick<SkillRow, 'id' | 'link_name' | 'name'> & {
  skill_uid: string
  referrers: JsonList
  at: number
}

/** The version of a skill that a project keeps. It outlasts the skill's own row. */
export type PinRow = {
  project: string
  skill_uid: string
  /** Its name and commit in the lock file. */
  name: string
  revision: string
  /** The key of its list of files in the snapshots. */
  files: string
}

/** The tables that operations change, and so the tables that undo restores. */
export interface Tables {
  sm_skills: SkillRecord
  sm_presets: PresetRow
  sm_targets: TargetRow
  sm_placements: PlacementRow
  sm_hidden: HiddenRow
  sm_trash: TrashRow
  sm_tools: CustomToolRow
  sm_connections: ConnectionRow
  /** The skills that a source had when it was last installed or updated from, to tell which are new. */
  sm_sources: { url: string; ref: string; paths: JsonList }
  /** An update that waits in Review: the base to merge from, and the origin as it will be. */
  sm_updates: { skill_uid: string; base: string; origin: string }
  /** What has been taken over or dismissed once, and is not offered again. */
  sm_settled: { key: string }
  /** The one remote. `share` is JSON, or `null` to only receive. */
  sm_sync: { id: number; url: string; share: string | null; follow: string | null; pushes: number }
  sm_synced_skills: SyncedSkillRow
  /** A remote's preset as it was last agreed. `members` are the skills' names there. */
  sm_synced_presets: {
    remote: string
    /** Its id there, and its name if that is another. */
    name: string
    label: string | null
    /** Deleted there and waiting in Review, or rejected in Review; or deleted here and left on the remote. */
    deletion: 'waits' | 'rejected' | 'only-here' | null
    preset_uid: string
    revision: string | null
    members: JsonList
    top: number | null
  }
  sm_proposals: ProposalRow
  sm_notes: NoteRow
  sm_patrols: PatrolRow
  sm_releases: {
    skill_uid: string
    tag: string
    /** 0 for a release that came by sync. It has `files` instead, a manifest's key. */
    iteration: number
    files: string | null
    notes: string
    author: string
    at: number
  }
  sm_projects: { path: string; hidden: Flag }
  sm_ratings: RatingRow
  /** A skill that was given up for another, `skill_uid`, which has its uses. */
  sm_replaced: { uid: string; id: string; link_name: string; name: string; skill_uid: string }
  sm_renames: RenameRow
  sm_pins: PinRow
  sm_on_prompt: { skill_uid: string }
  sm_trust: TrustRow
  sm_trials: TrialRow
  sm_canaries: CanaryRow
  sm_trial_projects: TrialProjectRow
}
