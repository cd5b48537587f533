export const meaning = `
  -- So that the next scan reads them again, and moves a subagent's loads into the turn that gave it its task.
  DELETE FROM sm_transcripts WHERE path GLOB '*agent-transcripts*subagents*';

  CREATE TABLE sm_proposal_checks (
    proposal INTEGER NOT NULL, whole INTEGER NOT NULL, skill_uid TEXT NOT NULL, proposed_at INTEGER NOT NULL,
    proposal_hash TEXT NOT NULL, tree_hash TEXT NOT NULL, at INTEGER NOT NULL, regression TEXT NOT NULL,
    PRIMARY KEY (proposal, whole)
  );

  ALTER TABLE sm_skills ADD COLUMN category_refined INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX sm_skills_unrefined ON sm_skills (uid) WHERE NOT category_refined;
  -- So that the next scan reads them again, and works their categories out anew.
  UPDATE sm_skills SET entry_stamp = '';

  CREATE TABLE sm_read_loads (
    tool TEXT NOT NULL, id TEXT NOT NULL, path TEXT NOT NULL, PRIMARY KEY (tool, id)
  ) WITHOUT ROWID;
  CREATE TABLE sm_troubles (
    tool TEXT NOT NULL, id TEXT NOT NULL, load TEXT NOT NULL, kind TEXT NOT NULL, lesson TEXT,
    spoils_use INTEGER NOT NULL, path TEXT NOT NULL, place TEXT NOT NULL, PRIMARY KEY (tool, load, id)
  );
  CREATE INDEX sm_troubles_corrections ON sm_troubles (tool, id) WHERE kind = 'correction';
  CREATE TABLE sm_card_dates (
    skill_uid TEXT NOT NULL, slug TEXT NOT NULL, wording TEXT NOT NULL, written_at INTEGER NOT NULL,
    reworded_at INTEGER, counted TEXT, PRIMARY KEY (skill_uid, slug)
  ) WITHOUT ROWID;
  CREATE TABLE sm_card_uses (
    skill_uid TEXT NOT NULL, slug TEXT NOT NULL, use TEXT NOT NULL, at INTEGER NOT NULL, basis TEXT NOT NULL,
    problems TEXT NOT NULL, PRIMARY KEY (skill_uid, slug, use)
  ) WITHOUT ROWID;
  `
