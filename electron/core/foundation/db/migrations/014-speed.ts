/** Triggers that run `body` for each row that comes or goes, and before and after a change to one of `columns`. */
function onChange(table: string, columns: string[], body: (row: string) => string): string {
  const differs = columns.map((column) => `old.${column} IS NOT new.${column}`).join(' OR ')
  const updating = [...new Set([body('old'), body('new')])].join('; ')
  return `
  CREATE TRIGGER ${table}_came AFTER INSERT ON ${table} BEGIN ${body('new')}; END;
  CREATE TRIGGER ${table}_went AFTER DELETE ON ${table} BEGIN ${body('old')}; END;
  CREATE TRIGGER ${table}_changed AFTER UPDATE OF ${columns.join(', ')} ON ${table} WHEN ${differs} BEGIN ${updating}; END;`
}

const uncount = (serials: string): string => `INSERT INTO sm_uncounted ${serials} ON CONFLICT DO NOTHING`
const LOADS_WITH_TROUBLE =
  'SELECT serial FROM sm_troubles JOIN sm_events event ON (event.tool, event.id) = (sm_troubles.tool, load)'

/** The columns that decide which skill a name or a path means. */
const NAMING = {
  sm_skills: ['uid', 'id', 'kind', 'link_name', 'name', 'added_at'],
  sm_replaced: ['uid', 'id', 'link_name', 'name', 'skill_uid'],
  sm_renames: ['skill_uid', 'id', 'link_name', 'name', 'at'],
  sm_trials: ['name', 'skill_uid'],
  sm_known_paths: ['path', 'skill_uid'],
  sm_sightings: ['name', 'skill_uid'],
  sm_placements: ['name', 'skill_uid'],
  sm_worktrees: ['path', 'repository'],
}

// Uses are worked out from events, and stored. Triggers note what has to be worked out again, whoever writes.
const uses = `
  CREATE TABLE sm_uses (
    serial INTEGER PRIMARY KEY, uid TEXT NOT NULL, tool TEXT NOT NULL, cwd TEXT, at INTEGER NOT NULL,
    place INTEGER NOT NULL, conversation TEXT NOT NULL, loaded INTEGER NOT NULL, good INTEGER NOT NULL,
    judged INTEGER NOT NULL, typed INTEGER NOT NULL, interrupted INTEGER NOT NULL, troubled INTEGER NOT NULL
  );
  CREATE INDEX sm_uses_at ON sm_uses (at);
  CREATE INDEX sm_uses_skill ON sm_uses (uid, at);
  CREATE INDEX sm_uses_loaded ON sm_uses (uid, tool, at) WHERE loaded;
  CREATE INDEX sm_uses_typed ON sm_uses (uid, tool, at) WHERE loaded AND typed;
  CREATE TABLE sm_use_totals (
    uid TEXT NOT NULL, tool TEXT NOT NULL, good INTEGER NOT NULL, bad INTEGER NOT NULL, PRIMARY KEY (uid, tool)
  ) WITHOUT ROWID;
  CREATE INDEX sm_uses_conversation ON sm_uses (conversation, uid) WHERE loaded;
  CREATE TABLE sm_use_pairs (
    first TEXT NOT NULL, second TEXT NOT NULL, conversations INTEGER NOT NULL, PRIMARY KEY (first, second)
  ) WITHOUT ROWID;
  CREATE INDEX sm_use_pairs_often ON sm_use_pairs (second, conversations) WHERE conversations >= 3;
  CREATE TABLE sm_references (id INTEGER PRIMARY KEY, reference TEXT NOT NULL UNIQUE, meaning TEXT NOT NULL);
  CREATE TABLE sm_counted (
    serial INTEGER PRIMARY KEY, cluster INTEGER NOT NULL, reference INTEGER NOT NULL, at INTEGER NOT NULL
  );
  CREATE INDEX sm_counted_cluster ON sm_counted (cluster);
  CREATE INDEX sm_counted_reference ON sm_counted (reference, at);
  CREATE TABLE sm_uncounted (serial INTEGER PRIMARY KEY);
  INSERT INTO sm_uncounted SELECT serial FROM sm_events;

  CREATE INDEX sm_events_turn ON sm_events (turn);
  CREATE INDEX sm_events_at ON sm_events (at);
  CREATE INDEX sm_events_transcript ON sm_events (transcript);
  CREATE INDEX sm_events_cwd ON sm_events (cwd) WHERE kind <> 'interrupt' AND status <> 'unconfirmed';
  CREATE INDEX sm_events_calls ON sm_events (id) WHERE kind IN ('mcp', 'served');
  CREATE INDEX sm_events_loose ON sm_events (at) WHERE kind = 'served' OR turn = '' OR (kind = 'user' AND transcript IS NULL);
  CREATE INDEX sm_events_unanswered ON sm_events (at) WHERE kind = 'mcp' AND status = 'unconfirmed';
  CREATE INDEX sm_troubles_lesson ON sm_troubles (lesson) WHERE lesson IS NOT NULL;
  CREATE INDEX sm_skills_link_name ON sm_skills (link_name);
  CREATE INDEX sm_skills_name ON sm_skills (name);
  ${onChange(
    'sm_events',
    [
      'tool',
      'id',
      'turn',
      'kind',
      'status',
      'name',
      'path',
      'real_path',
      'skill_uid',
      'cwd',
      'at',
      'transcript',
    ],
    (row) => uncount(`VALUES (${row}.serial)`),
  )}
  ${onChange('sm_verdicts', ['good'], (row) => uncount(`VALUES (${row}.event_serial)`))}
  ${onChange('sm_troubles', ['kind', 'lesson', 'spoils_use'], (row) =>
    uncount(
      `SELECT serial FROM sm_events WHERE ${row}.spoils_use AND tool = ${row}.tool AND id = ${row}.load`,
    ),
  )}
  ${onChange('sm_settled', ['key'], (row) =>
    uncount(
      `${LOADS_WITH_TROUBLE} WHERE ${row}.key GLOB 'not a correction *' AND lesson = substr(${row}.key, 18)`,
    ),
  )}
  ${Object.entries(NAMING)
    .map(([table, columns]) =>
      onChange(table, columns, () => "DELETE FROM sm_meta WHERE key = 'uses_attributed'"),
    )
    .join('')}

  ALTER TABLE sm_transcripts ADD COLUMN active_at REAL
    GENERATED ALWAYS AS (coalesce(iif(json_valid(session), session ->> 'until', NULL), changed_at));
  CREATE INDEX sm_transcripts_active ON sm_transcripts (active_at DESC, path);
  CREATE TABLE sm_transcript_folders (path TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
  `

// What a change to one skill looks up, so that it need not go through all the others.
const changes = `
  CREATE INDEX sm_skills_added ON sm_skills (added_at);
  CREATE INDEX sm_skills_missing ON sm_skills (uid) WHERE missing;
  CREATE INDEX sm_skills_population ON sm_skills (usage_freq, community_score)
    WHERE (usage_freq > 0 OR community_score IS NOT NULL) AND NOT missing AND kind != 'builtin';
  CREATE INDEX sm_iterations_at ON sm_iterations (at);
  CREATE INDEX sm_mentions_version ON sm_mentions (version, hash);
  `

export const speed = uses + changes
