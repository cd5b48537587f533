import { pathToFileURL } from 'node:url'
import type { Home } from './home.ts'

/** A real git repository under `hub/` in a test's home. Git there fetches `github.com/NAME` from it. */
export class Upstream {
  readonly home: Home
  readonly folder: string
  readonly url: string

  constructor(home: Home, files: Record<string, string | Uint8Array>, name = 'acme/skills') {
    this.home = home
    this.folder = `hub/${name}`
    this.url = pathToFileURL(home.path(this.folder)).href
    this.git('init', '--quiet')
    this.git(
      'config',
      '--global',
      `url.${pathToFileURL(home.path('hub')).href}/.insteadOf`,
      'https://github.com/',
    )
    this.commit(files)
  }

  git(...args: string[]) {
    return this.home.git(this.folder, ...args).trim()
  }

  /** `null` removes a file or folder. Returns the commit. */
  commit(files: Record<string, string | Uint8Array | null> = {}) {
    for (const [path, content] of Object.entries(files)) {
      if (content === null) this.home.delete(`${this.folder}/${path}`)
      else this.home.write(`${this.folder}/${path}`, content)
    }
    this.git('add', '--all', '--force')
    this.git('commit', '--quiet', '--message', 'Change')
    return this.git('rev-parse', 'HEAD')
  }
}
