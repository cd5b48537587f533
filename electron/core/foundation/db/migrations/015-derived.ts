// The few skills that the window asks about after each change, so that SQLite need not go through all the others.
// A query uses one of these only if it has the same condition.
const fewSkills = `
  CREATE INDEX sm_skills_variants ON sm_skills (id) WHERE variant_of IS NOT NULL;
  CREATE INDEX sm_skills_waiting ON sm_skills (id) WHERE kind IN ('library', 'linked') AND (
    missing OR (NOT mutable AND entry_hash != approved_hash) OR (card_count > 0 AND NOT points_to_cards AND NOT pointer_dismissed));
  CREATE INDEX sm_skills_held ON sm_skills (id) WHERE held_for != '[]';
  CREATE INDEX sm_skills_found ON sm_skills (id) WHERE kind NOT IN ('library', 'linked');
  CREATE INDEX sm_skills_in_place ON sm_skills (id) WHERE kind = 'linked';
  CREATE INDEX sm_skills_github ON sm_skills (source_url, added_at) WHERE source_url LIKE '%github.com%';
  `

export const derived = fewSkills
