import { describe } from '#shared/messages.ts'
import type { TestReport } from '#shared/model/testing.ts'
import { lintOutcomes, runOutcomes, type LayerOutcomes } from '#shared/test-outcomes.ts'

/** Prompts and a model's words must not become links, images, lists or HTML, nor steer a terminal. */
export const plain = (text: string): string =>
  text
    .replaceAll(/\s+/g, ' ')
    .replaceAll(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\uFFFD')
    .replaceAll(/[\\`*_[\]<>&#|~]|(?<=^ ?)[-+](?=[ -])|(?<=^ ?\d{1,9})[.)](?= )/g, '\\$&')

const section = ({ layer, verdict, facts, outcomes }: LayerOutcomes): string[] => [
  `## ${layer}: ${verdict}`,
  ...facts.map(plain),
  outcomes
    .flatMap(({ name, verdict: own, details }) => [
      `- **${own}** ${plain(name)}`,
      ...details.map((detail) => `  - ${plain(detail)}`),
    ])
    .join('\n'),
]

export function reportMarkdown({ skill, verdict, lint, runs, skipped }: Omit<TestReport, 'file'>): string {
  const paragraphs = [
    `# ${plain(skill)}: ${verdict}`,
    ...[lintOutcomes(lint), ...runs.map(runOutcomes)].flatMap(section),
    ...skipped.flatMap(({ layer, said, isError }) => [
      `## ${layer}: ${isError ? 'error' : 'not run'}`,
      plain(describe(said)),
    ]),
  ]
  return `${paragraphs.join('\n\n')}\n`
}
