export const livedIn = `
  CREATE TABLE sm_news (
    skill_uid TEXT PRIMARY KEY, event TEXT NOT NULL, skill_id TEXT NOT NULL, skill_kind TEXT NOT NULL,
    place TEXT NOT NULL, before_hash TEXT, from_iteration INTEGER, to_iteration INTEGER, at INTEGER NOT NULL
  ) WITHOUT ROWID;
  CREATE TABLE sm_hidden (
    tool TEXT NOT NULL, name TEXT NOT NULL, how TEXT NOT NULL, skill_uid TEXT NOT NULL, PRIMARY KEY (tool, name, how)
  ) WITHOUT ROWID;
  ALTER TABLE sm_skills ADD COLUMN variant_of TEXT;
  ALTER TABLE sm_skills ADD COLUMN load_notes TEXT NOT NULL DEFAULT '[]';
  -- So that the next scan reads them again.
  UPDATE sm_skills SET entry_stamp = '' WHERE finding_count > 0 OR manual_only;
  CREATE TABLE sm_merged (path TEXT PRIMARY KEY, kept TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE sm_worktrees (path TEXT PRIMARY KEY, repository TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE sm_replaced (
    uid TEXT PRIMARY KEY, id TEXT NOT NULL, link_name TEXT NOT NULL, name TEXT NOT NULL, skill_uid TEXT NOT NULL
  ) WITHOUT ROWID;
  `
