export const improvement = `
  ALTER TABLE sm_proposals ADD COLUMN evidence TEXT;
  CREATE TABLE sm_notes (
    id TEXT PRIMARY KEY, skill_uid TEXT NOT NULL, text TEXT NOT NULL, at INTEGER NOT NULL, author TEXT NOT NULL,
    typed INTEGER NOT NULL, conversation TEXT, project TEXT, card TEXT, not_card TEXT
  );
  CREATE INDEX sm_notes_skill ON sm_notes (skill_uid, at);
  CREATE TABLE sm_mentions (hash TEXT PRIMARY KEY, version INTEGER NOT NULL, mentions TEXT NOT NULL);
  CREATE TABLE sm_releases (
    skill_uid TEXT NOT NULL, tag TEXT NOT NULL, iteration INTEGER NOT NULL, notes TEXT NOT NULL,
    author TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (skill_uid, tag)
  ) WITHOUT ROWID;
  CREATE TABLE sm_optimize_runs (id INTEGER PRIMARY KEY, skill_uid TEXT NOT NULL, lease TEXT, work TEXT NOT NULL);
  CREATE INDEX sm_optimize_runs_skill ON sm_optimize_runs (skill_uid);
  CREATE TABLE sm_patrols (
    skill_uid TEXT PRIMARY KEY, every_days INTEGER NOT NULL, agent TEXT NOT NULL, max_cost_usd REAL NOT NULL
  ) WITHOUT ROWID;
  CREATE TABLE sm_patrol_runs (
    skill_uid TEXT PRIMARY KEY, started_at INTEGER NOT NULL, lease TEXT, last TEXT
  ) WITHOUT ROWID;
  CREATE TABLE sm_trials (
    id INTEGER PRIMARY KEY, skill_uid TEXT NOT NULL, mode TEXT NOT NULL, proposal INTEGER, name TEXT NOT NULL,
    text TEXT NOT NULL, description TEXT NOT NULL, current_hash TEXT NOT NULL, made TEXT NOT NULL,
    state TEXT NOT NULL, started_at INTEGER NOT NULL, ended_at INTEGER
  );
  CREATE TABLE sm_trial_projects (
    trial INTEGER NOT NULL, project TEXT NOT NULL, tools TEXT NOT NULL, left_out TEXT NOT NULL,
    aliased INTEGER NOT NULL, settings TEXT, PRIMARY KEY (trial, project)
  ) WITHOUT ROWID;
  ALTER TABLE sm_placements ADD COLUMN trial INTEGER;
  ALTER TABLE sm_ratings ADD COLUMN version TEXT;
  `
