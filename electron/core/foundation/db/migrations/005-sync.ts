export const sync = `
  CREATE TABLE sm_sync (id INTEGER PRIMARY KEY, url TEXT NOT NULL, share TEXT, pushes INTEGER NOT NULL);
  CREATE TABLE sm_synced_skills (
    remote TEXT NOT NULL, name TEXT NOT NULL, skill_uid TEXT, base TEXT, revision TEXT, tags TEXT NOT NULL,
    iteration INTEGER NOT NULL, waiting TEXT, declined TEXT NOT NULL,
    PRIMARY KEY (remote, name)
  ) WITHOUT ROWID;
  CREATE TABLE sm_synced_presets (
    remote TEXT NOT NULL, name TEXT NOT NULL, preset_uid TEXT NOT NULL, revision TEXT,
    members TEXT NOT NULL, top INTEGER,
    PRIMARY KEY (remote, name)
  ) WITHOUT ROWID;
  `
