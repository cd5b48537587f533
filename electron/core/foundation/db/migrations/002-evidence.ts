// Clients delete old transcripts, so the events read from them are kept for good.
export const evidence = `
  CREATE TABLE sm_transcripts (
    path TEXT PRIMARY KEY, size INTEGER NOT NULL, changed_at REAL NOT NULL,
    read_to INTEGER NOT NULL, seal TEXT NOT NULL, session TEXT NOT NULL
  );
  CREATE TABLE sm_observed (
    tool TEXT PRIMARY KEY, since INTEGER NOT NULL, until INTEGER NOT NULL, gap_until INTEGER NOT NULL DEFAULT 0
  ) WITHOUT ROWID;

  CREATE TABLE sm_events (
    serial INTEGER PRIMARY KEY, tool TEXT NOT NULL, id TEXT NOT NULL, turn TEXT NOT NULL,
    kind TEXT NOT NULL, status TEXT NOT NULL, name TEXT, path TEXT, real_path TEXT, skill_uid TEXT,
    cwd TEXT, at INTEGER NOT NULL, transcript TEXT
  );
  CREATE UNIQUE INDEX sm_events_id ON sm_events (tool, id);
  CREATE TABLE sm_verdicts (event_serial INTEGER PRIMARY KEY, good INTEGER NOT NULL);
  CREATE TABLE sm_last_uses (
    tool TEXT NOT NULL, name TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (tool, name)
  ) WITHOUT ROWID;

  CREATE TABLE sm_terms (skill_uid TEXT NOT NULL, checksum INTEGER NOT NULL, terms BLOB NOT NULL);
  CREATE UNIQUE INDEX sm_terms_skill ON sm_terms (skill_uid);
  `
