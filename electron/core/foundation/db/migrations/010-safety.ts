export const safety = `
  CREATE TABLE sm_history_debts (
    skill_uid TEXT NOT NULL, path TEXT NOT NULL, paid_at INTEGER NOT NULL, stamp TEXT NOT NULL,
    PRIMARY KEY (skill_uid, path)
  ) WITHOUT ROWID;
  ALTER TABLE sm_skills ADD COLUMN given_path TEXT;
  ALTER TABLE sm_synced_presets ADD COLUMN label TEXT;
  ALTER TABLE sm_synced_presets ADD COLUMN deletion TEXT;
  -- A preset that was deleted before deletions travelled stays on the remote.
  UPDATE sm_synced_presets SET deletion = 'only-here' WHERE preset_uid NOT IN (SELECT uid FROM sm_presets);
  `
