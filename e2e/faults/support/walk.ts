import fs from 'node:fs'
import { join, relative } from 'node:path'
import { expect } from 'vitest'
import { toFailure } from '#shared/errors.ts'
import { startCore } from '#support/core.ts'
import { skillText } from '#support/home.ts'
import { seeded } from '#support/random.ts'
import { PRINCIPLES, startTeam } from '#support/team.ts'
import { Upstream } from '#support/upstream.ts'
import { changeUpstream, commandsFor, editByHand, NAMES, takesAway } from './moves.ts'

const ASIDE = ['trash', 'trials'].map((name) => `.skills-manager/state/${name}`)

const textOf = (tree) => Object.values(tree).join()
const marksIn = (text: string) => text.match(/mark-\d+-end/g) ?? []
const countIn = (text: string, mark: string) => text.split(mark).length - 1

/** Two people who sync, and who mix commands with edits by hand at random. Each text that they write holds a mark. */
export class Walk {
  /** The commands that have taken effect. */
  readonly applied = new Set<string>()
  readonly #team = startTeam()
  readonly #people = ['first', 'second'].map((name) => ({
    ...this.#team.member(name),
    name,
    marks: [] as string[],
    /** Those that they asked to take out of the live folders. */
    givenUp: new Set<string>(),
  }))
  readonly #upstream = new Upstream(
    this.#team.server,
    Object.fromEntries(NAMES.map((name) => [`${name}/SKILL.md`, skillText(name, PRINCIPLES)])),
  )
  readonly #trail: string[] = []
  readonly #focus: RegExp
  readonly #pick: <Item>(items: Item[]) => Item

  constructor(seed: number, focus: RegExp) {
    this.#focus = focus
    const random = seeded(seed * 7919)
    this.#pick = (items) => items[Math.floor(random() * items.length)]
    for (const { home } of this.#people)
      for (const folder of ['.claude', '.cursor', 'project']) home.mkdir(folder)
  }

  async run(steps: number) {
    try {
      for (let step = 0; step < steps; step++) await this.#step(`mark-${step}-end`)
      expect(this.#team.git('log', '--all', '--name-only'), 'shared').not.toMatch(/\.env|node_modules/)
      await this.#expectRestoredWhole(this.#people[0])
    } catch (error) {
      error.message += `\n\nAfter:\n${this.#trail.join('\n')}`
      throw error
    }
  }

  async #step(mark: string) {
    const person = this.#people[this.#pick([0, 0, 0, 1])]
    const move = this.#pick(['upstream', 'hand', 'hand', 'hand', ...Array(8).fill('command')])
    if (move === 'command') await this.#command(person, mark)
    else if (move === 'hand') this.#trail.push(`${person.name}: ${editByHand(person, this.#pick, mark)}`)
    else this.#trail.push(changeUpstream(this.#upstream, this.#pick, `Line ${this.#trail.length}.\n`))
    if (move === 'hand' && this.#trail.at(-1).includes(mark)) person.marks.push(mark)
    this.#expectNothingLost(person)
  }

  /** A refusal is a fair answer. Any other error is a fault. */
  async #attempt({ name: who, call }, name: string, input) {
    const result = await call(name, { confirm: true, reason: 'To try it', ...input }).catch((error) => {
      const { code } = toFailure(error).said
      if (code === 'error.unexpected') throw error
      return { status: code }
    })
    if (!input.dryRun) this.#trail.push(`${who}: ${result.status} ${name} ${JSON.stringify(input)}`)
    return result
  }

  /** As the app does it: look, preview, then confirm that plan. */
  async #command(person, mark: string) {
    const { home, call, marks, givenUp } = person
    if (this.#pick([true, false])) await call('app.scan', { quick: this.#pick([true, false]) })
    const urls = { upstream: this.#upstream.url, team: this.#team.url }
    const commands = await commandsFor(person, this.#pick, mark, urls)
    const [name, input] = this.#pick(commands.filter(([each]) => this.#focus.test(each)))
    if (name === 'skills.add') await call('skills.inspectSource', { source: input.source })
    if (name === 'updates.apply') await call('updates.check', {})

    const before = home.tree()
    const preview = await this.#attempt(person, name, { ...input, dryRun: true })
    expect(home.tree(), `a preview of ${name} changed files`).toEqual(before)
    const expectedPlan = preview.plan?.digest
    const { status, operation } = await this.#attempt(person, name, { ...input, expectedPlan })
    expect(status, 'the preview said otherwise').toBe(
      preview.status === 'preview' ? 'applied' : preview.status,
    )
    const after = home.tree()
    if (status !== 'applied') return expect(after, 'it changed files all the same').toEqual(before)

    this.applied.add(name)
    const [was, is] = [textOf(before), textOf(after)]
    if (is.includes(mark)) marks.push(mark)
    if (takesAway(name, input))
      for (const each of marks) if (countIn(is, each) < countIn(was, each)) givenUp.add(each)
    // Packages that were installed in a spare copy go with it, and then the trash must list it.
    for (const { path } of await call('trash.list', {})) {
      const packages = join(relative(home.root, path), 'node_modules')
      if (fs.existsSync(home.path(packages)))
        for (const each of marksIn(textOf(home.tree(packages)))) givenUp.add(each)
    }
    const gone = marks.filter((each) => was.includes(each) && !is.includes(each) && !givenUp.has(each))
    expect(gone, 'taken away unasked').toEqual([])
    const dangling = Object.keys(after).filter((path) => !fs.existsSync(home.path(path)))
    expect(dangling, 'links to nothing').toEqual([])

    if (name === 'log.undo' || this.#pick([true, true, true, true, false])) return
    givenUp.add(mark)
    expect((await this.#attempt(person, 'log.undo', { operation })).status).toBe('applied')
    expect(home.tree(), 'undo left a difference').toEqual(before)
  }

  #expectNothingLost({ home, marks, context: { snapshots } }) {
    const history = [...snapshots.spare(new Set()).keys].map((hash) => snapshots.get(hash))
    const folders = ['.', ...ASIDE].filter((folder) => home.has(folder))
    const kept = [...folders.map((folder) => textOf(home.tree(folder))), ...history].join()
    const lost = marks.filter((mark) => !kept.includes(mark))
    expect(lost, 'lost').toEqual([])
  }

  async #expectRestoredWhole(person) {
    const stateOf = async ({ call, home }) => {
      await call('app.scan', {})
      // The id of a skill that was only found depends on the order of finding.
      const managed = (await call('skills.list', {})).filter(({ kind }) => kind !== 'found')
      return {
        files: home.tree(),
        skills: managed.map(({ id, protection, origin, tools }) => [id, protection, origin, tools]),
        targets: (await call('targets.status', {})).map(({ presets, on, off, entries }) => [
          presets,
          on,
          off,
          entries.map(({ path, state }) => [path, state]),
        ]),
        lists: await Promise.all(['presets', 'review', 'trials'].map((name) => call(`${name}.list`, {}))),
      }
    }
    const before = await stateOf(person)
    const trash = await person.call('trash.list', {})
    person.close()
    person.home.write('.skills-manager/skills-manager.db', 'damaged')
    const restored = startCore(person.home)
    expect(await stateOf(restored), 'the restored database differs').toEqual(before)
    // It also lists our own replaced copies, which it cannot tell from a person's files.
    expect(await restored.call('trash.list', {})).toEqual(expect.arrayContaining(trash))
  }
}
