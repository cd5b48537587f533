import { describeForTerminal } from '#shared/messages.ts'
import type { Lessons, Note } from '#shared/model/lessons.ts'
import { costText } from '#shared/test-outcomes.ts'
import { asDefaultOf, changing, group, reading, typedPath, type Cli } from '../define.ts'
import { maxCostOption, modelOption, outlastingAgents } from '../spending.ts'
import { localTime, warn, listing } from '../terminal.ts'
import { estimateText, testPlanText } from '../test-text.ts'

const noteRow = ({ id, skill, at, author, card, text }: Note) => [
  id,
  skill,
  localTime(at),
  author,
  card ?? '-',
  text,
]

const notesTable = ({ notes }: Lessons): string =>
  listing(
    ['NOTE', 'SKILL', 'WHEN', 'BY', 'CARD', 'TEXT'],
    notes.map(noteRow),
    'No notes. Add one with: skills-manager note ID TEXT',
  )

export function declareLessons({ program, session }: Cli): void {
  changing(
    program,
    'note <id> <text...>',
    'note a pitfall of a skill in one line',
    'note deploy "Requests were dropped because nothing drained the node"',
  )
    .option('--agent', 'the note is from an agent, not typed by a person')
    .option('--conversation <id>', "a script's conversation or run; its notes then count once")
    .option('--project <dir>', 'where it happened, if not here')
    .action((id, words, { agent, conversation, project = '.' }) =>
      session.change('notes.add', {
        id,
        text: words.join(' '),
        agent,
        noTerminal: !process.stdin.isTTY && !process.stderr.isTTY,
        conversation,
        project: typedPath(project),
      }),
    )

  const notes = group(program, 'notes', 'list, mark and remove notes', 'notes list pdf')

  reading(asDefaultOf(notes), 'list [id]', "list every note, or one skill's", 'notes list deploy').action(
    async (id) => session.show(await session.look('lessons.list', { id }), notesTable),
  )

  changing(
    notes,
    'mark <note> <card>',
    'say that a note is an occurrence of a card',
    'notes mark 3f9a01c27e drain-first',
  ).action((note, slug) => session.change('notes.mark', { note, slug }))
  changing(notes, 'unmark <note>', 'say that a note is not of its card', 'notes unmark 3f9a01c27e').action(
    (note) => session.change('notes.mark', { note, slug: null }),
  )
  changing(notes, 'remove <note>', 'remove a note', 'notes remove 3f9a01c27e').action((note) =>
    session.change('notes.remove', { note }),
  )
  changing(
    notes,
    'add-skill',
    'add the dev-lessons skill, which teaches an agent to note pitfalls',
    'notes add-skill',
  ).action(() => session.change('lessons.addSkill', {}))

  changing(program, 'distill [id]', 'turn waiting notes into cards', 'distill deploy')
    .addOption(modelOption())
    .addOption(maxCostOption())
    .option('--offline', 'prefill the cards from the notes, even if a model is set')
    .action(async (id, { model, maxCost, offline, dryRun }) => {
      const input = { id, model, maxCostUsd: maxCost, offline }
      const plan = await session.look('lessons.plan', input)
      if (plan.modelCalls > 0 && dryRun) return session.show(plan, testPlanText)
      if (plan.modelCalls > 0) warn(estimateText(plan))
      const { drafts, cost, notices } = await outlastingAgents(session.call('lessons.distill', input))
      if (plan.modelCalls > 0) warn(`Drafted by ${plan.model}. ${costText(cost)}`)
      for (const notice of notices) warn(describeForTerminal(notice))
      await session.change('lessons.save', { drafts })
    })
}
