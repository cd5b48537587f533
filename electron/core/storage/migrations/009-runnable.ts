export const runnable = `
  CREATE TABLE sm_calls (
    request_id TEXT PRIMARY KEY, skill_uid TEXT NOT NULL, version TEXT NOT NULL, at INTEGER NOT NULL,
    caller TEXT NOT NULL, status TEXT NOT NULL, error TEXT, detail TEXT, degraded INTEGER NOT NULL,
    attempts INTEGER NOT NULL, milliseconds REAL NOT NULL, trial INTEGER, side TEXT
  );
  CREATE INDEX sm_calls_skill ON sm_calls (skill_uid, at);
  `
