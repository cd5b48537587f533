export const safety = `
  CREATE TABLE sm_history_debts (
    skill_uid TEXT NOT NULL, path TEXT NOT NULL, paid_at INTEGER NOT NULL, stamp TEXT NOT NULL,
    PRIMARY KEY (skill_uid, path)
  ) WITHOUT ROWID;
  `
