export const teams = `
  CREATE TABLE sm_renames (
    skill_uid TEXT NOT NULL, id TEXT NOT NULL, link_name TEXT NOT NULL, name TEXT NOT NULL,
    referrers TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (skill_uid, id, link_name)
  ) WITHOUT ROWID;
  CREATE TABLE sm_pins (
    project TEXT NOT NULL, skill_uid TEXT NOT NULL, name TEXT NOT NULL, revision TEXT NOT NULL,
    files TEXT NOT NULL, PRIMARY KEY (project, skill_uid)
  ) WITHOUT ROWID;
  ALTER TABLE sm_placements ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE sm_releases ADD COLUMN files TEXT;
  ALTER TABLE sm_sync ADD COLUMN follow TEXT;
  ALTER TABLE sm_synced_skills ADD COLUMN place TEXT;
  -- A skill with a config.yaml may now be runnable, so each is looked at once.
  INSERT OR IGNORE INTO sm_manifests SELECT uid, '', NULL FROM sm_skills WHERE kind IN ('library', 'linked');
  `
