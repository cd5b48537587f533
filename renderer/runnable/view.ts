import { create } from 'zustand'
import { showSkill } from '../data/navigation.ts'

export const PARTS = ['form', 'routing', 'health', 'ready'] as const

export const usePart = create<(typeof PARTS)[number]>(() => 'form')

export function showHealth(skill: string): void {
  usePart.setState('health', true)
  showSkill(skill, 'run')
}
