// There are no foreign keys: history and ratings outlive a removed skill, so that it can come back whole.
export const library = `
  CREATE TABLE sm_skills (
    uid TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    path TEXT NOT NULL,
    link_name TEXT NOT NULL,
    project TEXT,
    source_url TEXT,
    added_at INTEGER NOT NULL,
    mutable INTEGER NOT NULL,
    approved_hash TEXT,
    pinned INTEGER NOT NULL,
    tags TEXT NOT NULL,
    note TEXT NOT NULL,
    category_override TEXT,
    pointer_dismissed INTEGER NOT NULL,

    missing INTEGER NOT NULL DEFAULT 0,
    name TEXT NOT NULL DEFAULT '',
    description TEXT NOT NULL DEFAULT '',
    auto_category TEXT NOT NULL DEFAULT 'other',
    category TEXT GENERATED ALWAYS AS (coalesce(category_override, auto_category)),
    manual_only INTEGER NOT NULL DEFAULT 0,
    siblings TEXT NOT NULL DEFAULT '[]',
    finding_count INTEGER NOT NULL DEFAULT 0,
    listing_tokens INTEGER NOT NULL DEFAULT 0,
    points_to_cards INTEGER NOT NULL DEFAULT 0,
    card_count INTEGER NOT NULL DEFAULT 0,
    entry_file TEXT NOT NULL DEFAULT 'SKILL.md',
    entry_hash TEXT NOT NULL DEFAULT '',
    entry_stamp TEXT NOT NULL DEFAULT '',
    tree_hash TEXT NOT NULL DEFAULT '',
    tree_stamp TEXT NOT NULL DEFAULT '',

    score REAL NOT NULL DEFAULT 0,
    usage_freq INTEGER NOT NULL DEFAULT 0,
    weekly_uses TEXT NOT NULL DEFAULT '[]',
    typed INTEGER NOT NULL DEFAULT 0,
    community_score REAL,
    uniqueness REAL,
    closest_uid TEXT,
    success_rate REAL,
    outcome_good REAL NOT NULL DEFAULT 0,
    outcome_total REAL NOT NULL DEFAULT 0,
    last_used INTEGER
  );
  CREATE INDEX sm_skills_id ON sm_skills (id);

  CREATE TABLE sm_sightings (
    dir TEXT NOT NULL, name TEXT NOT NULL, skill_uid TEXT NOT NULL, real_path TEXT NOT NULL, stamp TEXT NOT NULL,
    PRIMARY KEY (dir, name)
  ) WITHOUT ROWID;
  CREATE TABLE sm_known_paths (path TEXT PRIMARY KEY, skill_uid TEXT NOT NULL) WITHOUT ROWID;

  CREATE TABLE sm_iterations (
    skill_uid TEXT NOT NULL, iteration INTEGER NOT NULL, tree_hash TEXT NOT NULL, manifest TEXT NOT NULL,
    at INTEGER NOT NULL, author TEXT NOT NULL, summary TEXT NOT NULL, reason TEXT,
    PRIMARY KEY (skill_uid, iteration)
  ) WITHOUT ROWID;

  CREATE TABLE sm_ratings (id TEXT PRIMARY KEY, skill_uid TEXT NOT NULL, good INTEGER NOT NULL, at INTEGER NOT NULL);
  CREATE TABLE sm_trash (
    id TEXT PRIMARY KEY, at INTEGER NOT NULL, original_path TEXT NOT NULL, location TEXT NOT NULL, skill TEXT
  );

  CREATE TABLE sm_presets (
    uid TEXT PRIMARY KEY, name TEXT NOT NULL, top INTEGER, follow INTEGER NOT NULL, members TEXT NOT NULL
  );
  CREATE TABLE sm_targets (
    tool TEXT NOT NULL, project TEXT NOT NULL, mode TEXT NOT NULL,
    presets TEXT NOT NULL, switched_on TEXT NOT NULL, switched_off TEXT NOT NULL, applied TEXT NOT NULL,
    PRIMARY KEY (tool, project)
  );
  CREATE TABLE sm_placements (
    dir TEXT NOT NULL, name TEXT NOT NULL, skill_uid TEXT NOT NULL, mode TEXT NOT NULL,
    written TEXT NOT NULL, adopted INTEGER NOT NULL,
    PRIMARY KEY (dir, name)
  ) WITHOUT ROWID;
  CREATE TABLE sm_tools (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, global_dir TEXT, project_dir TEXT, mode TEXT NOT NULL
  );
  CREATE TABLE sm_projects (path TEXT PRIMARY KEY, hidden INTEGER NOT NULL);

  CREATE TABLE sm_operations (
    id INTEGER PRIMARY KEY, at INTEGER NOT NULL, author TEXT NOT NULL, via TEXT NOT NULL,
    summary TEXT NOT NULL, reason TEXT, state TEXT NOT NULL, undoes INTEGER, undoable INTEGER NOT NULL,
    change_count INTEGER NOT NULL, subjects TEXT NOT NULL
  );
  CREATE INDEX sm_operations_pending ON sm_operations (id) WHERE state = 'pending';
  CREATE TABLE sm_journal (
    operation INTEGER PRIMARY KEY, entry TEXT NOT NULL, inverse_rows TEXT NOT NULL DEFAULT '[]'
  );
  `
