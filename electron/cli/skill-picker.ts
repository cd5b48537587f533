import { styleText } from 'node:util'
import { AutocompletePrompt } from '@clack/core'
import type { SourceSkill } from '#shared/model/skill.ts'
import { searchBy } from '#shared/search.ts'
import { printable, wrap } from './terminal.ts'

interface Row {
  /** The skill's path in the source. */
  value: string
  label: string
  mark: string
  description: string
  /** Ticking all passes over it. */
  isSpare: boolean
}

type View = Omit<AutocompletePrompt<Row>, 'prompt'>

const MOST_ROWS = 15
const DESCRIPTION_LINES = 3
const MARKS = { new: '', present: 'in the library', clash: 'name taken' }

const search = searchBy<Row>(({ label, value, description }) => ({
  titles: [label],
  text: `${description}\n${value}`,
}))
const dim = (text: string): string => styleText('dim', text, { stream: process.stderr })
const counted = (count: number): string => `${count} ${count === 1 ? 'skill' : 'skills'}`

function rowsOf(skills: SourceSkill[]): Row[] {
  const byName = Map.groupBy(skills, ({ name }) => name)
  return skills.map(({ name, path, description, state, held, aside }) => ({
    value: path,
    label: printable(name),
    mark: [held ? 'held' : MARKS[state], aside].filter(Boolean).join(', '),
    description: printable(byName.get(name)?.length === 1 ? description : `${path}: ${description}`),
    isSpare: state === 'present' || aside !== null,
  }))
}

/** The ticked skills, or else the one at the cursor. */
const chosenIn = ({ selectedValues, focusedValue }: View): string[] =>
  selectedValues.length > 0 || focusedValue === undefined ? selectedValues : [focusedValue]

function frameOf(picker: View, total: number): string {
  const { filteredOptions: rows, cursor, selectedValues, state } = picker
  if (state === 'cancel') return 'Chose nothing.'
  if (state === 'submit') return `Chose ${counted(chosenIn(picker).length)}.`
  const width = process.stderr.columns - 1
  const fit = (text: string, room = width): string => wrap(text, room, 1).join('')
  const enter = selectedValues.length > 0 ? counted(selectedValues.length) : 'this one'
  const keys = wrap(
    `Type to search. Tab ticks, Ctrl+A ticks all shown, Enter adds ${enter}, Esc stops.`,
    width,
    4,
  )
  const height = Math.max(1, Math.min(MOST_ROWS, process.stderr.rows - keys.length - DESCRIPTION_LINES - 3))
  const first = Math.max(0, Math.min(cursor - Math.floor(height / 2), rows.length - height))

  const listed = rows.slice(first, first + height).map(({ value, label, mark, description }, index) => {
    const start = `${first + index === cursor ? '>' : ' '} [${selectedValues.includes(value) ? 'x' : ' '}] `
    const note = mark && ` (${mark})`
    const title = fit(label, width - start.length - note.length) + note
    const rest = fit(`${title} ${description}`, width - start.length)
    return start + title + (rest.startsWith(title) ? dim(rest.slice(title.length)) : '')
  })
  return [
    fit(`Search ${rows.length} of ${total}: ${printable(picker.userInput)}_`),
    ...(rows.length > 0 ? listed : ['No skill matches.']),
    '',
    ...wrap(rows[cursor]?.description ?? '', width, DESCRIPTION_LINES),
    ...keys.map(dim),
  ].join('\n')
}

class SkillPicker extends AutocompletePrompt<Row> {
  constructor(rows: Row[]) {
    super({
      multiple: true,
      output: process.stderr,
      options() {
        return search(rows, this.userInput)
      },
      render() {
        return frameOf(this, rows.length)
      },
    })
    // So that Space ticks too, until a search is begun.
    this.isNavigating = true
    this.on('key', (_, { ctrl, name }) => {
      if (ctrl && name === 'a') this.#tickAllShown()
      if (ctrl && name === 'd') this.state = 'cancel'
    })
  }

  /** Or unticks them, if they are all ticked. */
  #tickAllShown(): void {
    const shown = new Set(this.filteredOptions.flatMap(({ value, isSpare }) => (isSpare ? [] : value)))
    const ticked = new Set(this.selectedValues)
    this.selectedValues = [...(shown.isSubsetOf(ticked) ? ticked.difference(shown) : ticked.union(shown))]
    // Ctrl+A has also moved the cursor to the start of the search.
    this.input.emit('keypress', undefined, { name: 'end' })
  }

  /** A new search puts the cursor on its best match. */
  protected override _setUserInput(value: string | undefined, write?: boolean): void {
    if (value !== this.userInput) this.focusedValue = undefined
    super._setUserInput(value, write)
  }
}

/** The paths of the skills that the person picks. There are none if they stop. */
export async function pickSkills(skills: SourceSkill[]): Promise<string[]> {
  const picker = new SkillPicker(rowsOf(skills))
  await picker.prompt()
  return picker.state === 'submit' ? chosenIn(picker) : []
}
