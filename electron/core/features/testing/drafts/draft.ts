import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import type { DraftedCases, TestPlan, TriggerCase } from '#shared/model/testing.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { entryAt } from '#core/foundation/disk/locate.ts'
import { readBytes } from '#core/foundation/disk/read.ts'
import { budgetFor, chooseModel } from '#core/services/models/choose.ts'
import { maskOf } from '#core/services/models/masked.ts'
import { readBehaviorCases } from '../behavior/cases.ts'
import { isOutline } from '../common/outline.ts'
import { planOfCalls } from '../common/plans.ts'
import { subjectOf, type Subject } from '../common/subject.ts'
import { promptKey, readTriggerCases } from '../trigger/cases.ts'
import { nearestToOwn, withCompetition } from '../trigger/competition.ts'
import {
  BEHAVIOR_FILE,
  casePath,
  parseCaseFile,
  caseFileText,
  TRIGGER_FILE,
  withEntries,
  withOutlines,
  withTasks,
  type CaseFile,
} from './case-file.ts'
import { draftPrompt, outlineTasks, outlineTriggers, proposeCases, tokensFor } from './propose.ts'

const MAX_COMPETITORS = 8

function openCaseFile(subject: Subject, file: string, empty: object): CaseFile {
  const path = casePath(subject.path, file)
  const entry = entryAt(path)
  if (entry && !entry.isFile()) throw new Refusal('error.notAFile', { path })
  const text = caseFileText(entry ? readBytes(path) : null, path)
  return parseCaseFile(path, text ?? `${JSON.stringify(empty, null, 2)}\n`)
}

const promptsIn = ({ entries }: CaseFile): string[] =>
  entries.map(({ query, prompt }) => query ?? prompt).filter((text) => typeof text === 'string')

/** Makes a filter that lets each prompt through once, unless it is blank or known. */
function newAmong(known: string[]): (prompt: string) => boolean {
  const seen = new Set(['', ...known.map(promptKey)])
  return (prompt) => !seen.has(promptKey(prompt)) && Boolean(seen.add(promptKey(prompt)))
}

function triggerEntries(trigger: TriggerCase[], known: string[]): object[] {
  const isNew = newAmong(known)
  return trigger
    .filter(({ query }) => isNew(query))
    .map(({ query, shouldTrigger }) => ({ query, should_trigger: shouldTrigger }))
}

type Options = ParsedInput<'tests.draft'>

/** All that comes before the model is called. */
async function prepare(ctx: Context, subject: Subject, input: Options) {
  const triggerFile = openCaseFile(subject, TRIGGER_FILE, [])
  const behaviorFile = openCaseFile(subject, BEHAVIOR_FILE, { skill_name: subject.document.name, evals: [] })
  const behaviorCases = readBehaviorCases(subject).cases
  const queries = [...readTriggerCases(subject).cases.map(({ query }) => query), ...promptsIn(triggerFile)]
  const tasks = [...behaviorCases.map(({ prompt }) => prompt), ...promptsIn(behaviorFile)]

  const budget = budgetFor(ctx, input.maxCostUsd)
  const model = chooseModel(ctx, budget, input.model)
  const competitors = await withCompetition(ctx, subject, (competition) =>
    nearestToOwn(competition).slice(0, MAX_COMPETITORS),
  )
  const known = [...new Set([...queries, ...tasks])].filter((prompt) => !isOutline(prompt))
  const prompt = draftPrompt(subject, competitors, known, maskOf(ctx).hide)
  return { triggerFile, behaviorFile, behaviorCases, queries, tasks, budget, model, competitors, prompt }
}

export async function planDraft(ctx: Context, subject: Subject, options: Options): Promise<TestPlan> {
  const { budget, model, prompt } = await prepare(ctx, subject, options)
  return planOfCalls(model, budget, { calls: 1, ...tokensFor(prompt) })
}

export async function draftCases(ctx: Context, input: Options): Promise<DraftedCases> {
  const subject = await subjectOf(ctx, input.target)
  const { triggerFile, behaviorFile, behaviorCases, queries, tasks, budget, model, competitors, prompt } =
    await prepare(ctx, subject, input)
  const spent = budget.meter()
  ctx.job.report('testing', 0, 1)
  const proposal = model && (await proposeCases(model, prompt))

  const triggers = triggerEntries(proposal?.trigger ?? outlineTriggers(subject, competitors), queries)
  const ids = behaviorCases.map(({ id }) => id)
  const isNew = newAmong(tasks)
  const behaviorText = proposal
    ? withTasks(
        behaviorFile,
        proposal.behavior.filter((task) => isNew(task.prompt)),
        ids,
      )
    : withOutlines(behaviorFile, outlineTasks(subject))
  const files = [
    { path: TRIGGER_FILE, before: triggerFile.text, text: withEntries(triggerFile, triggers) },
    { path: BEHAVIOR_FILE, before: behaviorFile.text, text: behaviorText },
  ].flatMap(({ before, ...file }) => (file.text === before ? [] : file))
  if (files.length > 0) return { files, model: model?.name ?? null, cost: spent() }
  throw model
    ? new Refusal('drafts.nothingNew', { model: model.name })
    : new Refusal('drafts.outlinedAlready', { skill: subject.label })
}
