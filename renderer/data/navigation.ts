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
  'settings',
] as const
export type Screen = (typeof SCREENS)[number]

export const SKILL_TABS = ['overview', 'method', 'cards', 'files', 'history'] as const
export type SkillTab = (typeof SKILL_TABS)[number]

interface Navigation {
  screen: Screen
  skill: string | null
  skillTab: SkillTab
  preset: string | null
}

export const useNavigation = create<Navigation>(() => ({
  screen: 'library',
  skill: null,
  skillTab: 'overview',
  preset: null,
}))

export const showScreen = (screen: Screen) => useNavigation.setState({ screen })
export const showPreset = (preset: string) => useNavigation.setState({ screen: 'presets', preset })
export const showSkillTab = (skillTab: SkillTab) => useNavigation.setState({ skillTab })
export const closeSkill = () => useNavigation.setState({ skill: null, skillTab: 'overview' })

/** Stays on the same tab unless told otherwise, so that skills can be compared one after another. */
export const showSkill = (skill: string, skillTab = useNavigation.getState().skillTab) =>
  useNavigation.setState({ screen: 'library', skill, skillTab })
