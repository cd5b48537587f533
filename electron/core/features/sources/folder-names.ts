// What the name of a folder in a source says about the skills in it.
import tools from '#resources/tools.json' with { type: 'json' }

/** Without `it`, `hr`, `ml` and other codes that are more often a topic. Those count with a region. */
const LANGUAGES = 'en|zh|cn|tw|ja|jp|ko|kr|es|fr|de|pt|ru|tr|vi|th|nl|pl|uk|chinese|japanese|korean|中文'
const REGIONS = 'cn|tw|hk|hans|hant|jp|kr|us|gb|br|pt|es|mx|fr|de|it|ru|tr|vn|th|in|sa|nl|pl|ua'
const LOCALE = `(?:[a-z]{2}[-_](?:${REGIONS})|${LANGUAGES})`
const LOCALE_FOLDER = new RegExp(`^(?:(?:skills?|docs?)[-_.])?${LOCALE}$`, 'i')
const LOCALE_SUFFIX = new RegExp(`^(.+?)[-_.]${LOCALE}$`, 'i')
const TOOL_WORDS = new Set(tools.flatMap(({ id }) => [id, id.replace(/-(?:code|cli)$/, '')]))

export const isLocale = (folder: string): boolean => LOCALE_FOLDER.test(folder)

/** `review` for `review-zh`. */
export const withoutLocale = (name: string): string | undefined => LOCALE_SUFFIX.exec(name)?.[1]

export const isDocumentation = (folder: string): boolean =>
  /^(?:docs?|documentation|i18n|l10n|locales?|lang|translations?)$/i.test(folder)

/** Where a repository keeps a copy for one tool, or what its build writes. Catalogues sort skills into three hidden folders. */
export const isMirror = (folder: string): boolean =>
  /^\.(?!(?:curated|experimental|system)$)|^(?:dist|build|out)$/i.test(folder) ||
  TOOL_WORDS.has(folder.toLowerCase().replace(/^skills?[-_]|[-_]skills?$/, ''))

export const isSkillsFolder = (folder: string): boolean =>
  /^[._]?(?:(?:agents?|ai)[-_])?skills?$|^(?:src|source)$/i.test(folder)

/** It says how the source is laid out, and not which skill this is. */
export const isGeneric = (folder: string): boolean =>
  isSkillsFolder(folder) ||
  isMirror(folder) ||
  isLocale(folder) ||
  /^(?:docs?|lib|main|package|plugin|public|latest|current|v\d+|v?\d+(?:\.\d+)+)$/i.test(folder)

/** Below `skills` or `plugins`, a folder such as `tests` is a topic. */
export function holdsTestData(folders: string[]): boolean {
  const topics = folders.findIndex((folder) => /^(?:skills|plugins)$/i.test(folder))
  return folders.some(
    (folder, depth) =>
      /^(?:_*(?:test[-_]?)?fixtures?_*|test[-_]?data|__(?:tests|mocks)__)$/i.test(folder) ||
      ((topics < 0 || depth < topics) && /^(?:tests?|e2e|evals?)$/i.test(folder)),
  )
}

export const isExamples = (folder: string): boolean => /^(?:examples?|samples?|demos?)$/i.test(folder)
