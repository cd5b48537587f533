export const sources = `
  ALTER TABLE sm_skills ADD COLUMN origin TEXT;
  ALTER TABLE sm_skills ADD COLUMN held_for TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE sm_skills ADD COLUMN dismissed_risks TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE sm_skills ADD COLUMN update_state TEXT;

  CREATE TABLE sm_sources (url TEXT NOT NULL, ref TEXT NOT NULL, paths TEXT NOT NULL, PRIMARY KEY (url, ref));
  CREATE TABLE sm_updates (skill_uid TEXT PRIMARY KEY, base TEXT NOT NULL, origin TEXT NOT NULL);
  `
