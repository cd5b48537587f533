export const livedIn = `
  CREATE TABLE sm_replaced (
    uid TEXT PRIMARY KEY, id TEXT NOT NULL, link_name TEXT NOT NULL, name TEXT NOT NULL, skill_uid TEXT NOT NULL
  ) WITHOUT ROWID;
  `
