// One person's day, through every command. `{name}` is looked up just before its line, and a function is not timed.
import { agent, failed, person, skill, writeConversation } from '#support/conversations.ts'
import { LIBRARY } from '#support/core.ts'
import { skillText, type Home } from '#support/home.ts'
import { BODY } from '#support/optimize-run.ts'
import { writeFirstApp } from '#support/other-apps.ts'
import { RESTART, writeRunnable } from '#support/runnable.ts'

type Step = string | ((home: Home) => unknown)
type Json = (line: string) => Promise<ReturnType<JSON['parse']>>

const MISSED = 'Write the release notes and the changelog of our zeppelin fleet from its merged commits'
const MODELS = '--model claude-haiku-4-5 --judge gpt-5.4'

export const LOOKUPS: Record<string, (json: Json) => Promise<unknown>> = {
  best: async (json) => (await json('preset list')).find(({ name }) => name === 'best').members[0].id,
  proposal: async (json) =>
    (await json('review deploy')).findLast(({ kind }) => kind === 'proposal').proposal,
  note: async (json) => (await json('notes list deploy')).notes[0].id,
  lesson: async (json) => (await json('learn find --offline')).suggestions[0].key,
  miss: async (json) => (await json('misses list zeppelin-notes')).misses[0].prompts[0].key,
  paused: async (json) => {
    // The cap stops it after the first call.
    await json('optimize start local --model claude-haiku-4-5 --max-cost 0.0001 --yes').catch(() => {})
    return (await json('optimize list local'))[0].id
  },
  allowed: async (json) => (await json('secrets allowed'))[0].id,
}

function writeSources(home: Home) {
  home.skill('source/deploy', `## Principles\n\n1. Restart at once\n\n${BODY}`)
  const evals = [1, 2, 3].map((id) => ({
    id,
    prompt: `Ship service ${id}`,
    checks: { outputMatches: 'shipped' },
  }))
  home.write('source/deploy/evals/evals.json', JSON.stringify({ evals }))
  home.write(
    'source/deploy/evals/trigger.json',
    JSON.stringify([{ query: 'deploy it', should_trigger: true }]),
  )
  home.skill('source/zeppelin-notes', undefined, MISSED)
  home.write('source/zeppelin-notes/db.json', '{ "password": "Tr0ub4dor-and-3-more" }\n')
  const samples = 'samples:\n  - input: { host: web-1 }\n'
  writeRunnable(home, 'source/restart', { manifest: RESTART, files: { 'samples.yaml': samples } })
  home.git('source', 'init', '--quiet')
  commitSource(home)
  home.skill('.claude/skills/found')
  home.skill('code/shop/.claude/skills/local')
  home.git('team.git', 'init', '--quiet', '--bare')
}

function commitSource(home: Home) {
  home.git('source', 'add', '--all')
  home.git('source', 'commit', '--quiet', '--message', 'Work')
}

const draft = (line: string) => (home: Home) =>
  home.write('draft.md', `${home.read(`${LIBRARY}/deploy/SKILL.md`)}\n${line}\n`)

function talk(home: Home) {
  const corrections = [
    ['npm', 'pnpm'],
    ['pip', 'uv'],
  ].flatMap(([wrong, right]) => [
    person('Install the packages'),
    skill('deploy'),
    failed(`${wrong} install`, 'Error: the lock file is of another manager'),
    agent(`I installed them with ${wrong}.`),
    person(`No, don't use ${wrong} here. We always use ${right} in this repo.`),
    agent(`You're right, sorry. I switched to ${right}.`),
  ])
  writeConversation(home, Date.now(), corrections)
  writeConversation(home, Date.now() + 1000, [person(MISSED), agent('Here they are.')])
}

const lines = (text: string): string[] => text.trim().split(/\s*\n\s*/)

export const SCRIPT: Step[] = [
  ...lines(`
    list
    show {best}
    scan --no-community
    status
    doctor
    matrix
    connections
    top --tool claude-code
    match "find why my test fails in CI and passes locally"
    suggest
    insights
    graph
    impact {best}
    lint {best}
    review
    log
    discover deploy
    secrets list
    tool list
    project list
    settings
    embeddings status
    storage size
    cli status
    completion bash`),
  writeSources,
  ...lines(`
    add {source}
    new twin
    adopt found
    rate deploy good
    undo
    set deploy --tag ops
    project add code/shop
    adopt local --project code/shop
    make-global local
    compare twin found
    remove twin
    trash list
    trash restore twin
    rename twin triplet
    preset create team deploy zeppelin-notes
    preset add team found
    preset remove team found
    preset edit team --rename crew
    preset list
    apply crew --tool claude-code --project code/shop
    switch on zeppelin-notes --tool claude-code
    project lock code/shop
    project install code/shop
    project unlock code/shop
    unapply --tool claude-code --project code/shop`),
  (home) => home.write('source/deploy/notes.md', 'New upstream.\n'),
  commitSource,
  ...lines(`
    update deploy
    source unset deploy
    source set deploy {source}`),
  draft('Then check.'),
  ...lines(`
    revise deploy --file draft.md --reason Slips
    history deploy
    diff deploy
    rollback deploy 2
    unprotect found
    protect found
    file save deploy more.md --file draft.md
    file list deploy
    file show deploy more.md
    file delete deploy more.md
    propose deploy --file draft.md --reason Slips
    dismiss deploy --proposal {proposal}`),
  (home) => home.write(`${LIBRARY}/found/SKILL.md`, skillText('found', 'Edited outside.')),
  ...lines(`
    revert found
    card add deploy --title Drain --solution "Drain the node first"
    card list
    card show deploy drain
    card edit deploy drain --problem "Requests were dropped"
    card to-case deploy drain --prompt "Restart web-1"
    card retire deploy drain
    card restore deploy drain
    note deploy "The cache was stale because nothing cleared it"
    notes list
    notes mark {note} drain
    notes unmark {note}
    distill --offline
    notes remove {note}
    card promote deploy drain
    card contradict deploy drain 1
    approve deploy --proposal {proposal}`),
  (home) => home.delete(`${LIBRARY}/deploy/references/lesson-drain.md`),
  'card recover deploy',
  talk,
  ...lines(`
    learn find --offline
    learn keep {lesson}
    learn dismiss {lesson}
    misses list
    misses save {miss}
    test gen found
    test cases deploy
    test trigger deploy --offline
    test behavior deploy --simulated ${MODELS}
    test benchmark deploy --simulated --case 1 ${MODELS}
    test all deploy --offline --simulated --case 1 ${MODELS}
    test history deploy
    test selftest
    optimize start found --model claude-haiku-4-5
    optimize resume {paused} --max-cost 1
    optimize list
    release deploy v1.0.0
    releases deploy`),
  draft('Check the result.'),
  ...lines(`
    propose deploy --file draft.md --reason Slips
    check deploy --proposal {proposal} ${MODELS}
    trial start {proposal} --project code/shop
    trial list
    trial withdraw deploy
    trial start {proposal} --project code/shop
    trial promote deploy
    patrol set deploy --every 7
    patrol list
    patrol end deploy
    patrol run
    runnables
    trust restart
    run restart --input {"host":"web-1"}
    ask reboot web-1
    health
    ready restart
    secrets allow zeppelin-notes/db.json:1
    secrets allowed
    secrets revoke {allowed}
    sync --remote team.git --preset crew
    export deploy
    preset delete crew
    project remove code/shop
    tool add own --name Own --global-dir ~/own
    tool remove own
    tool allow-read
    notes add-skill
    test add-skill
    cli add-skill
    cli install
    cli remove
    storage backup
    storage dismiss
    storage clean caches
    disconnect claude-code
    connect claude-code --no-download
    slim claude-code
    tidy --no-download
    embeddings download
    embeddings remove`),
  (home) => writeFirstApp(home),
  'takeover',
  'eject',
]

/** Commands that the script leaves to another part of the benchmark. */
export const ELSEWHERE = {
  mcp: 'Its start and each of its tools are timed apart.',
  serve: 'It runs until it is stopped, and shows what the window shows.',
  'embeddings index': 'The model sets its pace, and it normally runs in the background.',
}
