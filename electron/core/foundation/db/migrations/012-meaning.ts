export const meaning = `
  -- So that the next scan reads them again, and moves a subagent's loads into the turn that gave it its task.
  DELETE FROM sm_transcripts WHERE path GLOB '*agent-transcripts*subagents*';
  `
