import Sqlite from 'better-sqlite3'
import type { Home } from './home.ts'

const SKILLS = '.skills-manager/skills'
export const THEIR_REVISION = '0123456789abcdef0123456789abcdef01234567'

const FIRST_SCHEMA = `
  CREATE TABLE skills (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, description TEXT, source_type TEXT NOT NULL, source_ref TEXT,
    source_revision TEXT, central_path TEXT UNIQUE, content_hash TEXT, enabled INTEGER DEFAULT 1,
    created_at INTEGER, updated_at INTEGER, status TEXT
  );
  CREATE INDEX idx_skills_name ON skills (name);
  CREATE TABLE skill_targets (id TEXT PRIMARY KEY, skill_id TEXT, tool TEXT, target_path TEXT, mode TEXT);
  CREATE TABLE scenarios (id TEXT PRIMARY KEY, name TEXT UNIQUE, description TEXT, sort_order INTEGER);
  CREATE TABLE scenario_skills (scenario_id TEXT, skill_id TEXT, added_at INTEGER);
  CREATE TABLE active_scenario (key TEXT PRIMARY KEY, scenario_id TEXT);
  CREATE TABLE discovered_skills (id TEXT PRIMARY KEY, tool TEXT, found_path TEXT);
  CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT);
  CREATE TABLE skillssh_cache (cache_key TEXT PRIMARY KEY, data TEXT, fetched_at INTEGER);`

const UP_TO_4 = `
  ALTER TABLE skills ADD COLUMN source_ref_resolved TEXT;
  ALTER TABLE skills ADD COLUMN source_subpath TEXT;
  ALTER TABLE skills ADD COLUMN source_branch TEXT;
  ALTER TABLE scenario_skills ADD COLUMN sort_order INTEGER DEFAULT 0;
  CREATE TABLE scenario_skill_tools (scenario_id TEXT, skill_id TEXT, tool TEXT, enabled INTEGER);
  CREATE TABLE skill_tags (skill_id TEXT, tag TEXT);
  CREATE TABLE projects (
    id TEXT PRIMARY KEY, name TEXT, path TEXT UNIQUE, workspace_type TEXT DEFAULT 'project', linked_agent_key TEXT
  );`

const UP_TO_8 = `
  CREATE TABLE audit_log (id INTEGER PRIMARY KEY, ts INTEGER, action TEXT);
  CREATE TABLE pending_conflicts (skill_id TEXT, theirs_commit TEXT);`

const FORK = `
  ALTER TABLE projects ADD COLUMN host_id TEXT;
  CREATE TABLE remote_hosts (id TEXT, name TEXT); INSERT INTO remote_hosts VALUES ('h', 'build box');`

function writeFolders(home: Home) {
  for (const name of ['deploy', 'review', 'group/notes']) home.skill(`${SKILLS}/${name}`)
}

/**
 * A library of xingkongliang/skills-manager. It has the skills `deploy` (git), `review` (skills.sh) and `notes`
 * (imported), and the preset Work. From version 4 it also has tags, a switch for Cursor, a project and a custom tool.
 * The connection stays open, with every row still in the write-ahead log, until the caller closes `db`.
 */
export function writeFirstApp(home: Home, version: 0 | 4 | 8 | 11 = 8) {
  writeFolders(home)
  home.write('.skills-manager/.secret.key', 'k'.repeat(32))
  const db = new Sqlite(home.path('.skills-manager/skills-manager.db'))
  db.exec(`PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; PRAGMA user_version = ${version}`)
  db.exec([FIRST_SCHEMA, UP_TO_4, UP_TO_8, FORK].slice(0, [0, 4, 8, 11].indexOf(version) + 1).join(''))
  const insert = (table: string, row: Record<string, string | number | null>) => {
    const columns = Object.keys(row)
    db.prepare(`INSERT INTO ${table} (${columns.join()}) VALUES (@${columns.join(', @')})`).run(row)
  }
  const addSkill = (folder: string, source_type: string, source_ref: string, more = {}) => {
    const id = folder.split('/').at(-1) ?? folder
    insert('skills', {
      id,
      name: id,
      source_type,
      source_ref,
      central_path: home.path(SKILLS, folder),
      ...more,
    })
  }

  addSkill('deploy', 'git', 'https://github.com/acme/skills/tree/stable/ops/deploy', {
    source_revision: THEIR_REVISION,
  })
  addSkill('review', 'skillssh', 'acme/reviews/review')
  addSkill('group/notes', 'import', home.path('.claude/skills/notes'))
  insert('scenarios', { id: 'work', name: 'Work', sort_order: 0 })
  insert('active_scenario', { key: 'current', scenario_id: 'work' })
  insert('scenario_skills', { scenario_id: 'work', skill_id: 'deploy', added_at: 2 })
  insert('scenario_skills', { scenario_id: 'work', skill_id: 'review', added_at: 1 })
  insert('settings', { key: 'proxy_url', value: 'enc:v1:c2VjcmV0' })
  if (version > 0) {
    db.exec(`
      UPDATE skills SET source_ref_resolved = 'https://github.com/acme/skills', source_subpath = 'ops/deploy',
        source_branch = 'stable' WHERE id = 'deploy';
      UPDATE scenario_skills SET sort_order = added_at, added_at = -added_at;
      INSERT INTO skill_tags VALUES ('deploy', 'ops'), ('notes', '写作');
      INSERT INTO scenario_skill_tools VALUES ('work', 'deploy', 'cursor', 0), ('work', 'deploy', 'claude_code', 1)`)
    insert('projects', { id: 'shop', name: 'shop', path: home.mkdir('shop') })
    const tool = {
      key: 'my_agent',
      display_name: 'My Agent',
      skills_dir: '~/.my-agent/skills',
      project_relative_skills_dir: '.my-agent/skills',
    }
    insert('settings', { key: 'custom_tools', value: JSON.stringify([tool]) })
  }

  /** Everything of theirs in the database. */
  const dump = () => {
    const schema = db
      .prepare<[], { type: string; name: string }>(
        "SELECT * FROM sqlite_master WHERE tbl_name NOT GLOB 'sm_*'",
      )
      .all()
    const tables = schema.filter(({ type }) => type === 'table')
    const rows = tables.map(({ name }) => db.prepare(`SELECT * FROM ${name}`).all())
    return { version: db.pragma('user_version', { simple: true }), schema, rows }
  }
  return { db, insert, addSkill, dump }
}

/** The same skills, tags and preset, as that app's metadata folder has them. */
export function writeFirstAppMetadata(home: Home) {
  writeFolders(home)
  const write = (file: string, content: object) =>
    home.write(`${SKILLS}/.skills-manager/${file}.json`, JSON.stringify({ schema_version: 1, ...content }))
  const skill = (skill_id: string, path: string, tags: string[], source: object) =>
    write(`skills/${skill_id}`, { skill_id, path, path_key: path, enabled: true, tags, source })
  const member = (skill_id: string, sort_order: number, tools: object) =>
    write(`scenario-skills/work/${skill_id}`, { scenario_id: 'work', skill_id, sort_order, tools })

  write('schema', { app_min_version: '1.15.0', created_by: 'skills-manager' })
  skill('deploy', 'deploy', ['ops'], {
    type: 'git',
    ref: 'https://github.com/acme/skills',
    subpath: 'ops/deploy',
    branch: 'stable',
  })
  skill('review', 'review', [], { type: 'skillssh', ref: 'acme/reviews/review', subpath: null, branch: null })
  skill('notes', 'group/notes', ['写作'], { type: 'import', ref: null })
  write('scenarios/work', { scenario_id: 'work', name: 'Work', sort_order: 0 })
  member('review', 0, {})
  member('deploy', 1, { cursor: false, claude_code: true })
  return { write }
}

/** A library of jiweiyeah/Skills-Manager: a source, tags, a favourite, a note, two projects and a custom tool. */
export function writeSecondApp(home: Home) {
  writeFolders(home)
  const meta = {
    name: 'deploy',
    source: 'marketplace',
    repo_url: 'https://github.com/acme/skills',
    skill_path: 'ops/deploy',
  }
  home.write(`${SKILLS}/deploy/meta.json`, JSON.stringify(meta))
  const config = {
    version: '2.1.7',
    skills_dir: home.path(SKILLS),
    tools: { cursor: { enabled: true, detected: true, skills_path: home.path('.cursor/skills') } },
    custom_tools: {
      helper: { name: 'Helper', config_path: home.path('.helper'), skills_path: home.path('.helper/skills') },
    },
    skill_metadata: {
      'global:deploy': { tags: ['ops'], favorited_at: 1_790_000_000 },
      review: { tags: ['quality'], note: 'Ask first' },
      'project:shop:review': { tags: ['elsewhere'] },
    },
    projects: [
      {
        id: 'shop',
        name: 'shop',
        root_path: home.mkdir('shop'),
        skills_dir: home.path('shop/.claude/skills'),
      },
      { id: 'blog', name: 'blog', skills_dir: home.mkdir('blog/.claude/skills') },
    ],
    preferences: { github_token: 'their-token' },
  }
  home.write('.skills-manager/config.json', JSON.stringify(config))
}

/** What their update does: the folder is replaced by upstream's, and the cards go with it. */
export function replaceAsTheirUpdate(home: Home, id: string, body?: string) {
  home.delete(`${SKILLS}/${id}`)
  home.skill(`${SKILLS}/${id}`, body)
}
