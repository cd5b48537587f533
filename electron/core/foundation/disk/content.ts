export const INSTALLATIONS = ['.git', 'node_modules', '.venv']

const NOT_CONTENT = new Set([
  ...INSTALLATIONS,
  '__pycache__',
  '.cache',
  '.mypy_cache',
  '.pytest_cache',
  '.ruff_cache',
  '.DS_Store',
  '__MACOSX',
  'Thumbs.db',
  'desktop.ini',
])

/** False for version control, installed dependencies, caches and what file managers leave behind. */
export const isContent = (name: string): boolean => !NOT_CONTENT.has(name) && !name.startsWith('._')

export const isSecretFile = (path: string): boolean =>
  /(?:^|[/\\])\.env(?:\.(?!example$)[^/\\]*)?$/i.test(path)
