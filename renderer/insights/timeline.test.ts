import { expect, test } from 'vitest'
import { axisTicks, timelineOf } from './timeline.ts'

const noon = (date: string) => new Date(`${date}T12:00`).getTime()
const insights = {
  days: ['2026-03-01', '2026-03-02', '2026-03-03', '2026-03-04'],
  uses: {
    skill: [{ key: 'alpha', total: 3, counts: [0, 0, 1, 2] }],
    tool: [
      { key: 'early', total: 2, counts: [0, 0, 1, 1] },
      { key: 'late', total: 1, counts: [0, 0, 0, 1] },
    ],
    project: [],
  },
}
const observed = [
  { tool: 'early', since: noon('2026-03-02') },
  { tool: 'late', since: noon('2026-03-04') },
]

test('a day before observation began has no count, and a quiet day after it has 0', () => {
  const { days } = timelineOf(insights, 'skill', observed, String)
  expect(days.map(({ total }) => total)).toEqual([null, 0, 1, 2])
})

test('each tool is observed from its own first day', () => {
  const { days } = timelineOf(insights, 'tool', observed, String)
  expect(days.map(({ counts }) => counts)).toEqual([
    [null, null],
    [0, null],
    [1, null],
    [1, 1],
  ])
})

test('a recorded use shows even where no transcript was read', () => {
  const { days } = timelineOf(insights, 'skill', [], String)
  expect(days.map(({ total }) => total)).toEqual([null, null, 1, 2])
})

test.each([
  [0, [0, 1]],
  [3, [0, 1, 2, 3]],
  [9, [0, 5, 10]],
  [40, [0, 10, 20, 30, 40]],
  [2300, [0, 1000, 2000, 3000]],
])('the axis for a peak of %i', (peak, ticks) => {
  expect(axisTicks(peak)).toEqual(ticks)
})
