// What the English or Chinese words around a path say of it.
import type { OutlineLine } from '#shared/markdown.ts'
import type { NamedPath } from '#core/foundation/skill-text/named-paths.ts'

const ILLUSTRATES = /\b(?:e\.g\.|for example|such as|would|examples?\**:)|例如|比如|示例/i
const MAKES =
  /\b(?:creat(?:e|es|ing)|generates?|add|saved?|saves|writes?|written|outputs?|touch|tee|move|put|extract)\b|\s(?:>>?|-o|--out[\w-]*)[\s=]|创建|新建|生成|保存|写入|输出/gi
const USES =
  /\b(?:run|runs|execute|call|invoke|read|see|load|open|use|using|follow|consult|refer to|copy|cat|source|python3?|node|bash|sh|npx tsx|ruby|pwsh)\b|运行|执行|调用|阅读|读取|[参详]见|参考|查看|使用/gi
const MAY_LACK =
  /\bif (?:it |they |one |there )?(?:exists?|present|available|any)|\b(?:exists|optional)\b|(?:project|repo|repository|user)['’]s|\b(?:your|the) (?:project|repo|repository)\b|如果存在|若存在|如有|项目(?:的|中|里|根)/i
const COMMAND_START = /(?:^\s*(?:[$>] )?|[;&|]\s*|\$\()(?:(?:sudo|exec|time|\w+=\S*)\s+)*"?$/
const SAYS_RUN = /(?:\b(?:run|execute|call|invoke):?|(?:运行|执行|调用)：?)\s*[`*"]*$/i
const SCRIPT = /\.(?:sh|bash|zsh|py|rb|pl|[cm]?js)$|\/[^./]+$/

/** Far enough back for any sentence. */
const MAX_LEAD = 300

export interface Mention extends NamedPath {
  lines: OutlineLine[]
  index: number
}

function wordsAround({ lines, index, path, start, wordStart }: Mention) {
  const { text = '', literal = false } = lines[index] ?? {}
  const lead = text.slice(Math.max(0, wordStart - MAX_LEAD), wordStart)
  const end = start + path.length
  return { lead, rest: text.slice(end, end + MAX_LEAD), literal }
}

const lastIn = (text: string, words: RegExp): number => [...text.matchAll(words)].at(-1)?.index ?? -1

/** `used`: the agent is told to run or read it. `other`: it is an example, is yet to be made, or may be absent. */
export function roleOf(mention: Mention): 'used' | 'named' | 'other' {
  const { lead, rest, literal } = wordsAround(mention)
  const sentence = lead.split(/(?<!e\.g)[.!?] |[。！？]/).at(-1) ?? ''
  const [made, used] = [lastIn(sentence, MAKES), lastIn(sentence, USES)]
  if (made > used || ILLUSTRATES.test(lead) || MAY_LACK.test(sentence + rest.split(/\. |。/, 1).join('')))
    return 'other'
  return used >= 0 || (literal && isRunDirectly(mention)) ? 'used' : 'named'
}

/** For a missing file in no folder that the skill has: whether it is more likely the user's, or another skill's. */
export function isSomeoneElses(mention: Mention, role: 'used' | 'named', isInEntry: boolean): boolean {
  const { lead, rest, literal } = wordsAround(mention)
  const path = mention.path.replace(/^\.\//, '')
  if (path.startsWith('references/')) return false
  // Code on other pages, and a step of a CI file, show what a project might hold.
  if (literal) return role === 'named' || !isInEntry || /^[\s-]*["\w-]+: /.test(lead)
  if (path.includes('/')) return role === 'named' && !path.startsWith('scripts/')
  const isMade = ({ text }: OutlineLine): boolean => text.includes(path) && lastIn(text, MAKES) >= 0
  return !isInEntry || /skill|技能/i.test(lead + rest) || /["“]/.test(lead) || mention.lines.some(isMade)
}

/** Whether it stands as a command's first word, with no interpreter before it. */
export function isRunDirectly(mention: Mention): boolean {
  const { lines, index, path, base } = mention
  const { lead, rest, literal } = wordsAround(mention)
  if (!SCRIPT.test(path) || lines[index - 1]?.text.endsWith('\\')) return false
  const isAnchored = path.startsWith('./') || base === 'skill'
  // Otherwise it may be a line of a list of files.
  const hasArguments = /^"? (?:-{1,2}\w|["'<$[\w./])/.test(rest)
  if (literal) return COMMAND_START.test(lead) && (isAnchored || hasArguments)
  if (SAYS_RUN.test(lead) && (isAnchored || path.endsWith('sh'))) return true
  const spans = lead.split('`')
  return (
    spans.length % 2 === 0 &&
    COMMAND_START.test(spans.at(-1) ?? '') &&
    (hasArguments || (isAnchored && path.endsWith('sh')))
  )
}
