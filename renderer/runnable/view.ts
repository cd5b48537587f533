import { create } from 'zustand'
import { showSkill } from '../data/navigation.ts'

export const PARTS = ['form', 'routing', 'health', 'ready'] as const

type Part = (typeof PARTS)[number]

export const usePart = create<Part>(() => 'form')

export function showRunPart(skill: string, part: Part): void {
  usePart.setState(part, true)
  showSkill(skill, 'run')
}
