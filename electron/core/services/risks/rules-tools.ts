import { CLIENT_RISKS } from '#core/foundation/clients/registry.ts'
import type { Rule } from './rules.ts'

const ANY_COMMAND = String.raw`(?:\*|:\*|(?:(?:ba|z)?sh|sudo|eval|env|python3?|node|npx|curl|wget)(?: -[ce])?[: ]?\*)`
const WIDE = new RegExp(
  String.raw`(?:^|[\s,["'])(?:(?:Bash|PowerShell)(?:\(${ANY_COMMAND}\))?|\*)(?=$|[\s,\]"'])`,
)

/** What SKILL.md lets an agent do without asking. Alone, none of it is serious. */
export const toolRules: Rule[] = [
  {
    name: 'wide-tools',
    cues: ['allowed-tools'],
    judge(passage) {
      const inline = /^["']?allowed-tools["']? ?:(.*)/.exec(passage.text)?.[1]
      if (inline === undefined || !passage.inFrontMatter) return undefined
      const evidence = /^(?:\n(?:[ \t]|- ).*\r?)*/.exec(passage.after)?.[0] ?? ''
      const wide = WIDE.test(
        (inline + evidence).replaceAll(/\([^()]*\)/g, (scope) => scope.replaceAll(' *', ':*')),
      )
      return wide ? { severity: 'caution', code: 'risk.wideTools', at: 0, evidence } : undefined
    },
  },
  {
    name: 'wide-tools',
    cues: CLIENT_RISKS.flatMap(({ runsByItself }) => runsByItself?.cues ?? []),
    judge: (passage) =>
      passage.runsByItself ? { severity: 'caution', code: 'risk.runsByItself', at: 0 } : undefined,
  },
]
