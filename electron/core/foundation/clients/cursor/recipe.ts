import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { MAC } from '#core/foundation/base/platform.ts'
import { modelOption, slashCommand, type Recipe } from '../common/recipe.ts'
import { cursorCallId } from './headless-output.ts'

/** It has no option that hides the user's skills, hooks or servers, so it gets an empty home. */
export const recipe: Recipe = {
  command: 'cursor-agent',
  folderVariable: 'CURSOR_CONFIG_DIR',
  callId: cursorCallId,
  typedSkills: slashCommand,

  start({ env, paths }, { work, config, model }) {
    // In place of `--force`, which would allow everything everywhere.
    const permissions = { allow: [`Read(${work}/**)`, `Write(${work}/**)`], deny: [] }
    mkdirSync(join(work, '.cursor'), { recursive: true })
    writeFileSync(join(work, '.cursor', 'cli.json'), JSON.stringify({ permissions }))
    if (MAC) {
      mkdirSync(join(config, 'Library'))
      symlinkSync(join(paths.home, 'Library', 'Keychains'), join(config, 'Library', 'Keychains'))
    }
    return {
      args: ['--print', '--output-format=stream-json', '--trust', '--sandbox=enabled', ...modelOption(model)],
      isLogin: (name) => name.startsWith('CURSOR_'),
      env: {
        HOME: config,
        USERPROFILE: config,
        CURSOR_CONFIG_DIR: join(config, '.cursor'),
        // The login is kept below this on Linux.
        XDG_CONFIG_HOME: env.XDG_CONFIG_HOME ?? join(paths.home, '.config'),
      },
    }
  },
}
