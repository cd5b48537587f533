export const agents = `
  CREATE TABLE sm_connections (tool TEXT PRIMARY KEY, files TEXT NOT NULL);
  CREATE TABLE sm_proposals (
    id INTEGER PRIMARY KEY, skill_uid TEXT NOT NULL, base TEXT NOT NULL, text TEXT NOT NULL,
    author TEXT NOT NULL, reason TEXT NOT NULL, at INTEGER NOT NULL, state TEXT NOT NULL
  );
  CREATE INDEX sm_skills_path ON sm_skills (path);
  CREATE INDEX sm_skills_rank ON sm_skills (pinned DESC, score DESC, id);
  `
