import { create } from 'zustand'

export const SCREENS = [
  'library',
  'presets',
  'tools',
  'review',
  'insights',
  'activity',
  'discover',
  'sync',
  'graph',
  'settings',
] as const
export type Screen = (typeof SCREENS)[number]

export const SKILL_TABS = [
  'overview',
  'run',
  'method',
  'cards',
  'files',
  'tests',
  'improve',
  'history',
] as const
export type SkillTab = (typeof SKILL_TABS)[number]

export const HISTORY_VIEWS = ['iterations', 'releases', 'principles'] as const
export const ACTIVITY_TABS = ['log', 'trash'] as const

/** A line of one of the open skill's files. */
export interface Place {
  path: string
  line: number
}

interface Navigation {
  screen: Screen
  /** What Library lists. */
  listed: 'skills' | 'cards'
  skill: string | null
  skillTab: SkillTab
  place: Place | null
  preset: string | null
  presetsView: 'presets' | 'matrix'
}

export const useNavigation = create<Navigation>(() => ({
  screen: 'library',
  listed: 'skills',
  skill: null,
  skillTab: 'overview',
  place: null,
  preset: null,
  presetsView: 'presets',
}))

export const showScreen = (screen: Screen) => useNavigation.setState({ screen })
export const showPreset = (preset: string) =>
  useNavigation.setState({ screen: 'presets', presetsView: 'presets', preset })
export const showPresetsView = (presetsView: Navigation['presetsView']) =>
  useNavigation.setState({ screen: 'presets', presetsView })
export const showSkillTab = (skillTab: SkillTab, place: Place | null = null) =>
  useNavigation.setState({ skillTab, place })
export const closeSkill = () => useNavigation.setState({ skill: null, skillTab: 'overview', place: null })

/** Stays on the same tab unless told otherwise, so that skills can be compared one after another. */
export const showSkill = (skill: string, skillTab = useNavigation.getState().skillTab) =>
  useNavigation.setState({ screen: 'library', listed: 'skills', skill, skillTab, place: null })

export function showCard(skill: string, path: string): void {
  showSkill(skill, 'cards')
  showSkillTab('cards', { path, line: 1 })
}
