import { CATEGORIES, isManaged, type SkillSummary } from '#shared/model/skill.ts'
import { previewChange, runChange } from '../changes/change.tsx'
import { revealFolder, revealLabel, type MenuItem } from '../components/menu.ts'
import { askForText } from '../components/PromptDialog.tsx'
import { openCompare } from '../compare/CompareDialog.tsx'
import { useNeedsReadPermission, usePresets, useSkills, useTools } from '../data/library.ts'
import { showSkill, useNavigation } from '../data/navigation.ts'
import { openExport } from '../export/ExportDialog.tsx'
import { openNewPreset } from '../presets/NewPresetDialog.tsx'
import { askToCheck } from '../review/CheckDialog.tsx'
import { updateSkills } from '../sources/update.ts'
import { categoryName } from '../text/format.ts'
import { t } from '../text/language.ts'

const idsWhere = (skills: SkillSummary[], test: (skill: SkillSummary) => boolean) =>
  skills.filter(test).map(({ id }) => id)

/** `items` if they have any skill to act on. */
const given = (ids: string[], ...items: MenuItem[]) => (ids.length > 0 ? items : [])

const tagsOf = (skills: SkillSummary[]) => [...new Set(skills.flatMap(({ tags }) => tags))].sort()

export function useAdopt() {
  const offerRead = useNeedsReadPermission()
  return (which: { ids?: string[]; project?: string }) =>
    previewChange('skills.adopt', which, { submitLabel: t('adopt.submit'), offerRead })
}

export async function removeSkills(skills: Pick<SkillSummary, 'id'>[]): Promise<void> {
  await previewChange(
    'skills.remove',
    { ids: skills.map(({ id }) => id) },
    { submitLabel: t('change.trash'), danger: true },
  )
}

export function askForCategory(ids: string[]): void {
  askForText({
    title: t('skill.setCategory'),
    label: t('facet.category'),
    submitLabel: t('common.save'),
    suggestions: CATEGORIES.map(categoryName),
    onSubmit: (text) =>
      runChange('skills.annotate', {
        ids,
        category: CATEGORIES.find((known) => categoryName(known) === text) ?? text,
      }),
  })
}

function askToRename(id: string): void {
  askForText({
    title: t('skill.renameTitle', { id }),
    label: t('skill.newName'),
    hint: t('skill.renameHint'),
    initial: id,
    submitLabel: t('common.continue'),
    onSubmit: async (name) => {
      const isOpen = useNavigation.getState().skill === id
      const plan = await previewChange('skills.rename', { id, name }, { submitLabel: t('skill.rename') })
      if (plan && isOpen) showSkill(name.normalize())
      return plan
    },
  })
}

function organiseItems(skills: SkillSummary[], library: SkillSummary[]): MenuItem[] {
  const ids = skills.map(({ id }) => id)
  const pinned = !skills.every((skill) => skill.pinned)
  const askForTag = () =>
    askForText({
      title: t('skill.addTag'),
      label: t('facet.tag'),
      submitLabel: t('common.add'),
      suggestions: tagsOf(library),
      onSubmit: (tag) => runChange('skills.annotate', { ids, addTags: [tag] }),
    })
  return [
    {
      label: pinned ? t('skill.pin') : t('skill.unpin'),
      run: () => runChange('skills.annotate', { ids, pinned }),
    },
    { label: `${t('skill.setCategory')}…`, run: () => askForCategory(ids) },
    { label: `${t('skill.addTag')}…`, run: askForTag },
    ...tagsOf(skills).map((tag) => ({
      label: t('skill.removeTag', { tag }),
      run: () => runChange('skills.annotate', { ids, removeTags: [tag] }),
    })),
  ]
}

const compareItems = ([first, second, ...others]: SkillSummary[]): MenuItem[] =>
  first && second && others.length === 0
    ? [{ label: `${t('compare.open')}…`, run: () => openCompare(first.id, second.id) }]
    : []

/** What can be done to one skill or many. The context menu, the panel and the bulk bar all draw on it. */
export function useSkillActions() {
  const library = useSkills()
  const presets = usePresets()
  const tools = useTools().filter(({ installed, globalDir }) => installed && globalDir)
  const adopt = useAdopt()

  return (skills: SkillSummary[]) => {
    const managed = skills.filter(({ kind }) => isManaged(kind))
    const ids = managed.map(({ id }) => id)
    const forPresets = idsWhere(skills, ({ kind }) => kind !== 'builtin')
    const found = idsWhere(skills, ({ kind }) => kind === 'found')
    const inProjects = idsWhere(skills, ({ project }) => project !== null)
    const sourced = idsWhere(managed, ({ origin, missing }) => origin !== null && !missing)
    const switchItems = (id: string, tool: string, to: 'on' | 'off') => {
      const chosen = idsWhere(skills, (skill) =>
        // A skill outside the library cannot be linked. Its own page switches it on where it lies.
        to === 'off' ? skill.tools.includes(id) : !skill.tools.includes(id) && isManaged(skill.kind),
      )
      return given(chosen, {
        label: t(to === 'on' ? 'skill.turnOn' : 'skill.turnOff', { tool }),
        run: () => previewChange('targets.switch', { tools: [id], ids: chosen, to }),
      })
    }
    return {
      presets: given(
        forPresets,
        ...presets.map(({ name }) => ({
          label: t('skill.addToPreset', { preset: name }),
          run: () => runChange('presets.edit', { name, add: forPresets }),
        })),
        { label: `${t('preset.new')}…`, run: () => openNewPreset(forPresets) },
      ),
      tools: tools.flatMap(({ id, name }) => [
        ...switchItems(id, name, 'on'),
        ...switchItems(id, name, 'off'),
      ]),
      organise: [
        ...organiseItems(skills, library),
        ...given(inProjects, {
          label: t('skill.promote'),
          run: () => runChange('skills.promote', { ids: inProjects }),
        }),
      ],
      manage: [
        ...compareItems(skills),
        ...given(found, { label: `${t('adopt.submit')}…`, run: () => adopt({ ids: found }) }),
        ...given(sourced, { label: `${t('update.submit')}…`, run: () => updateSkills(sourced) }),
        ...given(ids, { label: `${t('export.submit')}…`, run: () => openExport({ ids }) }),
        ...(skills.length === 1 ? idsWhere(managed, ({ missing }) => !missing) : []).flatMap(
          (id): MenuItem[] => [
            { label: `${t('skill.rename')}…`, run: () => askToRename(id) },
            { label: `${t('check.title.removal')}…`, run: () => askToCheck(id, { kind: 'removal' }) },
          ],
        ),
        ...given(ids, { label: t('common.remove'), run: () => removeSkills(managed) }),
      ],
    }
  }
}

export function useSkillMenu(): (skills: SkillSummary[]) => MenuItem[][] {
  const actionsFor = useSkillActions()
  return (skills) => {
    const { presets, tools, organise, manage } = actionsFor(skills)
    const reveal =
      skills.length === 1
        ? skills.map(({ path }) => ({ label: revealLabel(), run: () => revealFolder(path) }))
        : []
    return [reveal, organise, presets, tools, manage]
  }
}
