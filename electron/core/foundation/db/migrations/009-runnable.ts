export const runnable = `
  CREATE TABLE sm_calls (
    request_id TEXT PRIMARY KEY, skill_uid TEXT NOT NULL, version TEXT NOT NULL, at INTEGER NOT NULL,
    caller TEXT NOT NULL, status TEXT NOT NULL, error TEXT, detail TEXT, degraded INTEGER NOT NULL,
    attempts INTEGER NOT NULL, milliseconds REAL NOT NULL, trial INTEGER, side TEXT
  );
  CREATE TABLE sm_trust (
    skill_uid TEXT NOT NULL, code_hash TEXT NOT NULL, manifest TEXT NOT NULL, outside TEXT NOT NULL,
    files TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (skill_uid, code_hash)
  );
  CREATE TABLE sm_code_hashes (folder TEXT PRIMARY KEY, stamps TEXT NOT NULL, hash TEXT NOT NULL);
  CREATE TABLE sm_requests (request_id TEXT PRIMARY KEY, digest TEXT, at INTEGER NOT NULL) WITHOUT ROWID;
  CREATE INDEX sm_calls_skill ON sm_calls (skill_uid, at);
  CREATE INDEX sm_calls_trial ON sm_calls (trial) WHERE trial IS NOT NULL;
  CREATE TABLE sm_canaries (
    trial INTEGER PRIMARY KEY, candidate TEXT NOT NULL, current TEXT NOT NULL, percent REAL NOT NULL,
    ends_at INTEGER NOT NULL, serves INTEGER NOT NULL, dealt INTEGER NOT NULL, verdict TEXT, acted INTEGER NOT NULL
  );
  CREATE TABLE sm_manifests (skill_uid TEXT PRIMARY KEY, stamp TEXT NOT NULL, manifest TEXT) WITHOUT ROWID;
  INSERT INTO sm_manifests SELECT uid, '', NULL FROM sm_skills WHERE kind IN ('library', 'linked');
  CREATE TABLE sm_sample_runs (
    skill_uid TEXT NOT NULL, content TEXT NOT NULL, version TEXT NOT NULL, hits TEXT NOT NULL,
    UNIQUE (skill_uid, content)
  );
  CREATE TABLE sm_on_prompt (skill_uid TEXT PRIMARY KEY) WITHOUT ROWID;
  `
