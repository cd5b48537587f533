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
  `
