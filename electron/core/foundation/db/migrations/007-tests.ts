export const tests = `
  CREATE TABLE sm_test_runs (
    id INTEGER PRIMARY KEY, subject TEXT NOT NULL, layer TEXT NOT NULL, tree_hash TEXT NOT NULL, run TEXT NOT NULL
  );
  CREATE INDEX sm_test_runs_subject ON sm_test_runs (subject, id);
  CREATE TABLE sm_seen_cases (digest TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE sm_case_outcomes (
    skill_uid TEXT NOT NULL, tree_hash TEXT NOT NULL, entry_hash TEXT NOT NULL, case_id TEXT NOT NULL,
    good INTEGER NOT NULL, PRIMARY KEY (skill_uid, tree_hash, entry_hash, case_id)
  ) WITHOUT ROWID;
  `
