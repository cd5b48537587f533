import { isSample, syntaxOf } from './files.ts'
import { isStrong, looksRandom } from './judge.ts'
import type { Match } from './match.ts'
import { KEY_LABELS, PASSWORD_LABELS } from './names.ts'
import { isExample, isPlaceholder } from './placeholders.ts'

const GROUP = String.raw`(?:secrets|credentials|passwords|tokens|(?:api|access|secret)[_-]?keys)`
/** The lines that are indented further than the one before them, or are the items of its list. */
const INDENTED = String.raw`:[ \t]{0,9}\r?\n(?<body>(?:(?:\k<indent>[ \t-].{0,4000})?\r?(?:\n|$)){1,200})`

/** What stands under a name such as `secrets`: in YAML, in a section of TOML or INI, and in brackets. */
const GROUPS = [
  String.raw`^(?<indent> {0,40})(?:\w{1,40}_)?${GROUP}${INDENTED}`,
  String.raw`^\[(?:[\w.]{1,40}[._])?${GROUP}\](?<body>(?:[^[]|(?<!\n)\[){1,8000})`,
  String.raw`${GROUP}["']? ?[:=] ?[[{](?<body>[^\]}]{1,8000})`,
].map((source) => new RegExp(source, 'dgim'))
/** Each of those has this. It starts from the sign, which is many times quicker to find than the name. */
const HAS_GROUP = new RegExp(String.raw`[:=\]](?<=${GROUP}["']? ?.)`, 'i')
const KUBERNETES_DATA = new RegExp(String.raw`^(?<indent> {0,40})(?:data|stringData)${INDENTED}`, 'dgm')
const VALUE =
  /(?:^|([\w-]{0,40})["']? ?[:=]|[,[]|(?<!\S)-)[ \t]{0,40}["']?([\w!@#$%^&*+/.-]{4,2000}={0,2})["']?(?=[ \t]{0,9}(?:,|$)| #)/dgm
/** Names of what is kept beside a secret. */
const NO_SECRET = /(?:name|id|user|ref|version|address|account)$/i

function valuesIn(text: string, group: RegExp): (Omit<Match, 'sure'> & { name: string })[] {
  return [...text.matchAll(group)].flatMap(({ indices }) => {
    const [from = 0, to = 0] = indices?.groups?.body ?? []
    return [...text.slice(from, to).matchAll(VALUE)]
      .map(({ 1: name = '', 2: value = '', indices: at }) => ({
        name,
        value,
        start: from + (at?.[2]?.[0] ?? 0),
      }))
      .filter(({ value }) => !isPlaceholder(value))
  })
}

/** A group lists the names of secrets as often as their values, so only a value that cannot be a name counts. */
const looksGenerated = (value: string): boolean =>
  isStrong(value) || (looksRandom(value) && /^(?!0x).*(?=[A-Za-z]{0,19}\d)[A-Za-z\d]{20}/.test(value))

/** Values whose own name tells nothing, in a group whose name does. */
export function groupedIn(text: string, path: string): Match[] {
  const grouped = (HAS_GROUP.test(text) ? GROUPS : [])
    .flatMap((group) => valuesIn(text, group))
    .filter(({ name, value }) => !NO_SECRET.test(name) && looksGenerated(value))
    .map(({ start, value }) => ({ start, value, sure: !isExample(value) }))

  const isReal = syntaxOf(path) === 'settings' && !isSample(path)
  const kubernetes = [...(text.includes('kind: Secret') ? text.matchAll(/[^]+?(?:\n---|$)/g) : [])]
    .filter(([document]) => /^ *kind: Secret\s*$/m.test(document))
    .flatMap(({ 0: document, index }) =>
      valuesIn(document, KUBERNETES_DATA).map(({ start, value }) => ({
        start: index + start,
        value,
        sure: isReal,
      })),
    )
  return [...grouped, ...kubernetes]
}

const SECRET_HEADING = new RegExp(
  String.raw`(?:password|secret|token|api[ _-]?key|${PASSWORD_LABELS}|${KEY_LABELS})[\s*]{0,99}$`,
  'i',
)

const cellsOf = (row: string): string[] => row.split('|')

/** Strong values under a heading such as `Password`, in a Markdown table. */
export function tabledIn(text: string): Match[] {
  return [...text.matchAll(/(?:^ {0,9}\|.*\r?(?:\n|$))+/gm)].flatMap(({ 0: table, index }) => {
    const [heading = '', ...rows] = table.split('\n')
    const isSecret = cellsOf(heading).map((cell) => SECRET_HEADING.test(cell))
    if (!isSecret.includes(true)) return []
    const values = rows.flatMap((row) =>
      cellsOf(row).flatMap((cell, column) => (isSecret[column] ? cell.replaceAll('`', '').trim() : [])),
    )
    return values
      .filter(
        (value) =>
          table.includes(value) && !/\s/.test(value) && looksGenerated(value) && !isPlaceholder(value),
      )
      .map((value) => ({ start: index + table.indexOf(value), value, sure: !isExample(value) }))
  })
}
