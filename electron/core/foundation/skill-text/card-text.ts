import { outline, type OutlineLine } from '#shared/markdown.ts'
import { CARD_FIELDS, type CardContent, type CardField } from '#shared/model/skill.ts'

const LABELS: Record<CardField, { en: string; zh: string; others: string[] }> = {
  scenario: { en: 'Scenario', zh: '场景', others: ['場景'] },
  problem: { en: 'Problem', zh: '问题', others: ['問題'] },
  rootCause: { en: 'Root cause', zh: '根因', others: ['根本原因'] },
  solution: { en: 'Solution', zh: '方案', others: ['解决方案'] },
  antiPattern: { en: 'Anti-pattern', zh: '反模式', others: ['Anti-patterns'] },
  source: { en: 'Source', zh: '溯源', others: ['来源', 'Sources'] },
}

const lettersOf = (label: string): string =>
  label.toLowerCase().replaceAll(/^[一二三四五六七八九十]+、|\P{L}/gu, '')
const FIELD_BY_LABEL = new Map(
  CARD_FIELDS.flatMap((field) => {
    const { en, zh, others } = LABELS[field]
    return [en, zh, en + zh, zh + en, ...others].map((label) => [lettersOf(label), field])
  }),
)

/** `**Problem**: text`, `**问题：** text`, `- Problem: text` and the like. */
const INLINE_LABEL =
  /^(?:(?:[-*+]|\d[.)])[ \u00a0]+)?(?:(?:\*\*|__)([^*_\n]{1,30}?)(?:[:：](?:\*\*|__)|(?:\*\*|__)(?: ?[:：]|\s*$))|(\p{L}[^:：\n]{0,30})[:：])[ \t\u00a0\u3000]*/u

/** Lines `start` up to `end` hold a section, its label included. */
interface Section {
  field: CardField
  start: number
  end: number
  /** The text before the value, if both are on one line. Otherwise the label is a heading. */
  prefix: string | undefined
}

const heightOf = (label: OutlineLine | undefined): number => (label?.heading?.underlined ? 2 : 1)

function inlineSectionAt(line: OutlineLine): { field: CardField; prefix: string } | undefined {
  const hashes = line.heading ? (/^ *#+[ \u00a0]*/.exec(line.text)?.[0] ?? '') : ''
  const match = line.literal ? null : INLINE_LABEL.exec(line.text.slice(hashes.length))
  const field = FIELD_BY_LABEL.get(lettersOf(match?.[1] ?? match?.[2] ?? ''))
  return match && field ? { field, prefix: hashes + match[0] } : undefined
}

/** The list mark and emphasis that a line opens with, whatever its number. */
const marksOf = (text = ''): string => /^[-*+_\d.)\s]*/.exec(text)?.[0].replaceAll(/\d/g, '') ?? ''

/** A label's value runs through its paragraph, and on through lists, code and indented text. What follows is extra. */
function inlineEnd(lines: OutlineLine[], start: number, limit: number, hasValue: boolean): number {
  const marks = marksOf(lines[start]?.text)
  // `- **Owner**: …` is a label of the writer's own. Right under a bare `**Solution**:`, `**Step 1**:` is not.
  const hasSiblings = marks !== '' && (hasValue || /\s/.test(marks))
  let end = start + 1
  for (let index = end; index < limit; index++) {
    const line = lines[index]
    if (!line || line.heading) break
    if (!line.text.trim()) continue
    if (hasSiblings && !line.literal && marksOf(line.text) === marks && INLINE_LABEL.test(line.text)) break
    const belongs = index === end || line.literal || /^(?:\s|[-*+>] |\d+[.)] )/.test(line.text)
    if (!belongs && (hasValue || end > start + 1)) break
    end = index + 1
  }
  return end
}

const isRule = ({ text, literal }: OutlineLine): boolean => !literal && /^ {0,3}-{3,}\s*$/.test(text)

function findSections(lines: OutlineLine[]): Section[] {
  const starts: Omit<Section, 'end'>[] = []
  const isNew = (field: CardField): boolean => !starts.some((each) => each.field === field)
  const titleAt = titleLine(lines)
  // A subheading such as `### Source` must not take the place of the section of that name.
  const byLevel = [...lines.entries()].sort(
    ([, a], [, b]) => (a.heading?.level ?? 0) - (b.heading?.level ?? 0),
  )
  for (const [start, { heading }] of byLevel) {
    const field = heading && start !== titleAt ? FIELD_BY_LABEL.get(lettersOf(heading.title)) : undefined
    if (field && isNew(field)) starts.push({ field, start, prefix: undefined })
  }
  for (const [start, line] of lines.entries()) {
    const inline =
      start === titleAt || starts.some((each) => each.start === start) ? undefined : inlineSectionAt(line)
    if (inline && isNew(inline.field)) starts.push({ ...inline, start })
  }

  return starts
    .sort((a, b) => a.start - b.start)
    .map((section, index) => {
      const { start, prefix } = section
      const limit = starts[index + 1]?.start ?? lines.length
      if (prefix !== undefined)
        return { ...section, end: inlineEnd(lines, start, limit, lines[start]?.text !== prefix) }
      const level = lines[start]?.heading?.level ?? 0
      const next = lines.findIndex(({ heading }, at) => at > start && heading && heading.level <= level)
      let end = next < 0 ? limit : Math.min(next, limit)
      const footer = lines.findIndex(
        (line, at) => at > start + 1 && isRule(line) && !lines[at - 1]?.text.trim(),
      )
      if (index === starts.length - 1 && footer > 0) end = Math.min(end, footer)
      while (end > start + 1 && !lines[end - 1]?.text.trim()) end--
      return { ...section, end }
    })
}

/** The first heading, unless a card without a title opens straight with its sections. */
function titleLine(lines: OutlineLine[]): number {
  const index = lines.findIndex(({ heading }) => heading)
  const first = lines[index]?.heading
  const isLabel = first && FIELD_BY_LABEL.has(lettersOf(first.title.replace(/[:：].*/, '')))
  // A subheading that is only a section's label is not the title.
  if (first && first.level > 1 && FIELD_BY_LABEL.has(lettersOf(first.title))) return -1
  if (first && first.level > 1 && lines.slice(0, index).some(inlineSectionAt)) return -1
  return isLabel && lines.some(({ heading }, at) => at > index && heading?.level === first.level) ? -1 : index
}

/** Keeps a value's own headings and stray fences from being read as the card's structure. */
function escapeValue(value: string): string {
  return outline(`\n${value}`)
    .slice(1)
    .map((line, index, lines) => {
      const isUnderline =
        /^ {0,3}(?:={2,}|-{2,})\s*$/.test(line.text) &&
        lines[index - 1]?.heading &&
        !/^ *#/.test(lines[index - 1]?.text ?? '')
      const opensComment = /^\s*<!--/.test(line.text) && !line.text.includes('-->')
      const isStructure =
        (line.heading && /^ *#/.test(line.text)) ||
        isUnderline ||
        isRule(line) ||
        line.unclosedFence ||
        opensComment
      return !line.literal && (isStructure || ESCAPED.test(line.text)) ? `\\${line.text}` : line.text
    })
    .join('\n')
}

const ESCAPED = /^\\(?=\\*\s*(?:#|```|~~~|<!--|==|--))/

function valueOf(lines: OutlineLine[], { start, end, prefix }: Section): string {
  const rest = lines.slice(start + heightOf(lines[start]), end).map(({ text, literal }) => {
    const own = prefix === undefined ? text : text.replace(/^ {2}/, '')
    return literal ? own : own.replace(ESCAPED, '')
  })
  const first = prefix === undefined ? '' : (lines[start]?.text.slice(prefix.length) ?? '')
  return [first, ...rest].join('\n').trim()
}

const renderSection = (field: CardField, value: string, chinese: boolean): string =>
  `## ${LABELS[field][chinese ? 'zh' : 'en']}\n${value && `\n${escapeValue(value.replaceAll('\r\n', '\n'))}\n`}`

/** A line such as `Source: …` in a value would be read as that field, unless the field has a section of its own. */
const labelsIn = (value: string): CardField[] =>
  value.split(/\r?\n/).flatMap((text) => inlineSectionAt({ text, literal: false })?.field ?? [])

/** Reads a card in either language, as this app writes it or as a person does. `text` has plain line feeds. */
export function parseCard(text: string): CardContent & { extra: string } {
  const lines = outline(text)
  const sections = findSections(lines)
  const titleAt = titleLine(lines)
  const valueFor = (field: CardField): string => {
    const section = sections.find((each) => each.field === field)
    return section ? valueOf(lines, section) : ''
  }
  const isTitle = (index: number): boolean => index >= titleAt && index < titleAt + heightOf(lines[titleAt])
  const extra = lines
    .filter(
      (_, index) => !isTitle(index) && !sections.some(({ start, end }) => index >= start && index < end),
    )
    .map((line) => line.text)
    .join('\n')
  const values = Object.fromEntries(CARD_FIELDS.map((field) => [field, valueFor(field)]))
  return {
    title: lines[titleAt]?.heading?.title ?? '',
    ...(values as Record<CardField, string>),
    extra: extra.replaceAll(/\n{3,}/g, '\n\n').trim(),
  }
}

function linesFor(section: Section, label: string[], value: string): string[] {
  if (section.prefix === undefined) return [...label, '', escapeValue(value)]
  const prefix = /[\s：]$/.test(section.prefix) ? section.prefix : `${section.prefix} `
  // Without a colon, a label is recognised only on a line of its own.
  const hasColon = /[:：]/.test(prefix)
  if (hasColon && !value.includes('\n')) return [prefix + value]
  // Indented, the further paragraphs still belong to the label.
  return [
    hasColon ? prefix.trimEnd() : section.prefix,
    ...escapeValue(value)
      .split('\n')
      .map((line) => line && `  ${line}`),
  ]
}

/** Before the next field that has a heading like ours, or else at the end. */
function withSection(text: string, field: CardField, value: string, chinese: boolean): string {
  const lines = outline(text)
  const added = renderSection(field, value, chinese)
  const next = findSections(lines).find(
    (each) =>
      CARD_FIELDS.indexOf(each.field) > CARD_FIELDS.indexOf(field) && lines[each.start]?.heading?.level === 2,
  )
  return next ? text.split('\n').toSpliced(next.start, 0, added).join('\n') : `${text.trimEnd()}\n\n${added}`
}

const hasSection = (text: string, field: CardField): boolean =>
  findSections(outline(text)).some((each) => each.field === field)

function withField(text: string, field: CardField, value: string, chinese: boolean): string {
  const lines = outline(text)
  const section = findSections(lines).find((each) => each.field === field)
  if (!section) return withSection(text, field, value, chinese)
  const { start, end } = section
  const raw = text.split('\n')
  const label = raw.slice(start, start + heightOf(lines[start]))
  if (value) return raw.toSpliced(start, end - start, ...linesFor(section, label, value)).join('\n')
  const hasGap = raw[start - 1] === '' && raw[end] === ''
  const without = raw.toSpliced(start, end - start + Number(hasGap)).join('\n')
  return hasSection(without, field) ? withSection(without, field, '', chinese) : without
}

/** Changes the given fields in place, adds any that are missing and removes emptied ones. Everything else stays as it is. */
export function editCard(text: string, changes: Partial<CardContent>, chinese: boolean): string {
  let edited = text
  for (const field of CARD_FIELDS) {
    const value = changes[field]?.replaceAll('\r\n', '\n')
    if (value === undefined || value === parseCard(edited)[field]) continue
    for (const other of labelsIn(value))
      if (!hasSection(edited, other)) edited = withSection(edited, other, '', chinese)
    edited = withField(edited, field, value, chinese)
  }

  const title = changes.title?.replaceAll(/\s+/g, ' ')
  const lines = outline(edited)
  const titleAt = titleLine(lines)
  if (title === undefined || title === lines[titleAt]?.heading?.title) return edited
  const raw = edited.split('\n')
  if (titleAt >= 0)
    return raw.with(titleAt, (/^ *#+[ \u00a0]*/.exec(raw[titleAt] ?? '')?.[0] ?? '') + title).join('\n')
  const afterFrontMatter = lines[0]?.text === '---' ? lines.findIndex(({ literal }) => !literal) : 0
  return raw.toSpliced(Math.max(0, afterFrontMatter), 0, `# ${title}`, '').join('\n')
}

export function renderCard(card: CardContent, chinese: boolean): string {
  const named = CARD_FIELDS.flatMap((field) => labelsIn(card[field]))
  const sections = CARD_FIELDS.filter((field) => card[field] || named.includes(field)).map((field) =>
    renderSection(field, card[field], chinese),
  )
  return [`# ${card.title.replaceAll(/\s+/g, ' ')}\n`, ...sections].join('\n')
}
