import fs from 'node:fs'
import { join, relative } from 'node:path'
import { CARD, LIBRARY } from '#support/core.ts'
import { PRINCIPLES } from '#support/team.ts'

/** Few names, so that they clash. */
export const NAMES = ['deploy', 'review', '审查']
const PRESETS = ['daily', 'rare']
const TOOLS = ['claude-code', 'cursor', 'agents']
const TARGETS = ['.claude/skills', '.cursor/skills', '.agents/skills', 'project/.claude/skills']
const OPEN_FILES = ['references/guide.md', 'templates/a.md', '.env', 'node_modules/tool/patch.js']

/** What a person may do with an editor or a file manager. Returns it in words. New text holds `mark`. */
export function editByHand({ home, context }, pick, mark: string) {
  const place = join(pick(TARGETS), pick(NAMES))
  if (home.isLink(place) && pick([true, false, false])) {
    fs.unlinkSync(home.path(place))
    return `unlink ${place}`
  }
  const folders = [...TARGETS, LIBRARY]
    .flatMap((target) => home.list(target).map((name) => join(target, name)))
    .filter((folder) => home.has(join(folder, 'SKILL.md')))
  if (!home.has(place) && (folders.length === 0 || pick([true, false]))) {
    home.skill(place, `${PRINCIPLES}\n\n${mark}`)
    return `write ${mark} in a new ${place}`
  }
  // An edited copy looks most like something of ours, so it gets more than its share.
  const copies = context.db
    .all("SELECT * FROM sm_placements WHERE mode = 'copy' ORDER BY dir, name")
    .map(({ dir, name }) => relative(home.root, join(dir, name)))
  const path = join(pick([pick(folders), pick(copies) ?? pick(folders)]), pick(['SKILL.md', ...OPEN_FILES]))
  home.write(path, `${home.has(path) ? home.read(path) : ''}${mark}\n`)
  return `append ${mark} to ${path}`
}

export function changeUpstream(upstream, pick, line: string) {
  const path = join(pick(NAMES), pick(['SKILL.md', 'SKILL.md', ...OPEN_FILES.slice(0, 2)]))
  const file = join(upstream.folder, path)
  const old = upstream.home.has(file) ? upstream.home.read(file) : ''
  const other = path.endsWith('SKILL.md') ? old.replace('## Steps\n', `## Steps\n${line}`) : null
  upstream.commit({ [path]: old ? pick([old + line, other]) : line })
  return `upstream changes ${path}`
}

/** These may take a person's text out of the live folders, into the history or the trash. */
export const takesAway = (name: string, input) =>
  /remove|keepOne|revert|rollback|files\.|incoming\.accept|sync|undo|trials\.(promote|withdraw)/.test(name) ||
  input.onConflict === 'set-aside' ||
  input.onClash === 'replace'

/** Commands with their input, for one of the skills that there are now. New text holds `mark`. */
export async function commandsFor({ home, call, waiting }, pick, mark: string, urls) {
  const skills = await call('skills.list', {})
  const skill = pick([...skills, ...skills.filter(({ kind }) => kind !== 'found')])
  const id = skill?.id ?? 'none'
  const entry = join(skill?.path ?? '', 'SKILL.md')
  const text = `${skill && fs.existsSync(entry) ? fs.readFileSync(entry, 'utf8') : ''}${mark}\n`
  const project = home.path('project')
  const where = { tools: pick([TOOLS, [pick(TOOLS)]]), project: pick([project, undefined, undefined]) }
  const onConflict = pick([undefined, 'adopt', 'set-aside', 'skip'])
  const preset = pick(await call('presets.list', {}))?.name ?? 'none'
  const proposal =
    pick((await call('review.list', {})).filter(({ kind }) => kind === 'proposal'))?.proposal ?? 1
  const onTrial = (await call('trials.list', {})).find(({ state }) => state === 'running')?.skill
  const { key = 'none', conflicts = [] } = pick(await waiting()) ?? {}
  const settlements = Object.fromEntries(
    conflicts.map(({ path }) => [path, { take: pick(['mine', 'theirs']) }]),
  )

  const often = {
    'skills.add': { source: urls.upstream, skills: [pick(NAMES)], onClash: pick(['keep-both', 'replace']) },
    'skills.adopt': pick([{}, { ids: [id] }, { project }]),
    'targets.apply': { ...where, onConflict, presets: [preset], mode: pick(['link', 'copy']) },
    'targets.switch': { ...where, onConflict, ids: [id], to: pick(['on', 'on', 'off', 'reset']) },
    'targets.unapply': where,
    'updates.apply': {},
    'incoming.accept': { key, settlements },
    'proposals.add': { id, text },
    'trials.start': { proposal, projects: [project] },
    ...(onTrial && { 'trials.promote': { id: onTrial }, 'trials.withdraw': { id: onTrial } }),
    'sync.run': {
      remote: urls.team,
      share: { all: true },
      follow: pick([undefined, undefined, { what: 'working' }, { what: 'releases', ids: [id] }]),
    },
    'log.undo': {
      operation: pick(await call('log.list', { limit: pick([1, 6, 30]) }))?.id,
      withLater: pick([true, true, false]),
    },
  }
  const rarely = {
    'skills.remove': { ids: [id] },
    'skills.rename': { id, name: pick(['deploy', 'review', 'ship']) },
    'skills.promote': { ids: [id] },
    'skills.eject': {},
    'trash.restore': { id: pick(await call('trash.list', {}))?.id ?? 'none' },
    'presets.create': { name: pick(PRESETS), ...pick([{ all: true }, { top: 2 }, { ids: [id] }]) },
    'presets.edit': {
      name: preset,
      ...pick([{ add: [id] }, { add: [id] }, { remove: [id] }, { rename: pick(PRESETS) }]),
    },
    'presets.delete': { name: preset },
    'projects.remove': { path: project },
    'tools.tidy': {},
    'skills.keepOne': {
      keep: id,
      drop: pick(await call('skills.list', {}))?.id ?? 'none',
      merge: pick([true, false]),
    },
    'connections.slim': { tool: 'claude-code', top: 1 },
    'doctor.fix': {},
    'zones.revise': { id, text },
    'zones.approve': { id },
    'zones.revert': { id },
    'files.save': { id, path: pick(OPEN_FILES), text: `${mark}\n` },
    'files.delete': { id, path: pick(OPEN_FILES) },
    'cards.add': { id, card: { ...CARD, problem: mark } },
    'history.rollback': { id, iteration: pick([1, 2, 3, 4]), exact: pick([true, false]) },
    'incoming.reject': { key },
    'proposals.approve': { proposal },
    'proposals.reject': { proposal },
    'releases.create': { id, tag: pick(['v1', 'v2']) },
    'releases.rollback': { id, tag: 'v1' },
  }
  return [often, often, rarely].flatMap((commands) => Object.entries(commands))
}
