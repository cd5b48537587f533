export const community = `
  CREATE TABLE sm_repositories (
    name TEXT PRIMARY KEY, stars INTEGER, public_at INTEGER, stars_due INTEGER NOT NULL DEFAULT 0,
    installs TEXT NOT NULL DEFAULT '[]', installs_due INTEGER NOT NULL DEFAULT 0
  ) WITHOUT ROWID;
  CREATE TRIGGER sm_skills_new_source AFTER UPDATE OF source_url ON sm_skills
    WHEN old.source_url IS NOT new.source_url
    BEGIN UPDATE sm_skills SET community_score = NULL WHERE uid = new.uid; END;

  CREATE TABLE sm_settled (key TEXT PRIMARY KEY) WITHOUT ROWID;

  CREATE TABLE sm_lost_cards (
    skill_uid TEXT NOT NULL, path TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (skill_uid, path)
  ) WITHOUT ROWID;
  CREATE TABLE sm_card_checks (skill_uid TEXT PRIMARY KEY, iteration INTEGER NOT NULL) WITHOUT ROWID;
  CREATE INDEX sm_iterations_outside ON sm_iterations (skill_uid) WHERE author = 'outside' AND iteration > 1;
  `
