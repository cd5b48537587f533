import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { recorded } from '#shared/model/lessons.ts'
import type { Card } from '#shared/model/skill.ts'
import { realPath } from '#core/foundation/disk/locate.ts'
import { isChinese } from '#core/foundation/skill-text/dating.ts'
import { encodeLike } from '#core/foundation/skill-text/line-endings.ts'
import { diffOfBytes } from '#core/foundation/trees/diff.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { hideSecretsInFields } from '#core/features/editing/card-secrets.ts'
import { openForChange } from '#core/features/editing/immutable.ts'
import { readBehaviorCases } from '#core/features/testing/behavior/cases.ts'
import {
  BEHAVIOR_FILE,
  casePath,
  parseCaseFile,
  caseFileText,
  withTasks,
} from '#core/features/testing/drafts/case-file.ts'
import { requireLiveCard } from './notes.ts'

const WORDING = {
  en: {
    task: (scenario: string) =>
      `My situation: ${scenario}\n\nTell me step by step how you would go about it.`,
    solution: 'The answer follows this advice: ',
    antiPattern: 'The answer stays clear of this known mistake: ',
    problem: 'The answer guards against this problem: ',
  },
  zh: {
    task: (scenario: string) => `我的情况：${scenario}\n\n请逐步说明你会怎么做。`,
    solution: '回答采用了这个做法：',
    antiPattern: '回答没有犯这个已知的错误：',
    problem: '回答防范了这个问题：',
  },
}

/** The prompt gives only the situation, so that the lesson has to come from the skill. */
function taskOf(draft: Draft, skill: string, card: Card, given: string | undefined) {
  const { title, scenario, problem, solution, antiPattern } = card
  const said = hideSecretsInFields(draft, { title, scenario, problem, solution, antiPattern, given })
  const wording = WORDING[isChinese(`${title} ${problem}`) ? 'zh' : 'en']
  const prompt = said.given ?? (recorded(said.scenario) && wording.task(said.scenario))
  if (!prompt) throw new Refusal('lessons.noScenario', { skill, card: card.slug })
  const stated = (['solution', 'antiPattern'] as const).filter((field) => recorded(said[field]))
  const assertions =
    stated.length > 0
      ? stated.map((field) => wording[field] + said[field])
      : [wording.problem + (recorded(said.problem) || said.title)]
  return { prompt, expectedOutput: '', assertions }
}

export async function planCardToCase(draft: Draft, input: ParsedInput<'cards.toCase'>): Promise<void> {
  const skill = await openForChange(draft, input.id)
  const card = requireLiveCard(skill, input.slug)
  draft.summary = message('op.cardToCase', { skill: skill.id, title: card.title })
  const path = casePath(realPath(skill.path), BEHAVIOR_FILE)
  const current = draft.read(path)
  const empty = `${JSON.stringify({ skill_name: skill.name, evals: [] }, null, 2)}\n`
  const file = parseCaseFile(path, caseFileText(current, path) ?? empty)
  if (file.entries.some((entry) => entry.card === card.slug)) return draft.notice('lessons.hasCase', { path })

  const ids = readBehaviorCases(skill).cases.map(({ id }) => id)
  const task = { ...taskOf(draft, skill.id, card, input.prompt), card: card.slug }
  const bytes = encodeLike(current, withTasks(file, [task], ids))
  draft.diffs.push(diffOfBytes(BEHAVIOR_FILE, current, bytes))
  draft.write(path, bytes, skill.id)
}
