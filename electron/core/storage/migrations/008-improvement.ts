export const improvement = `
  ALTER TABLE sm_proposals ADD COLUMN evidence TEXT;
  `
