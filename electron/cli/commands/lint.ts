import { existsSync } from 'node:fs'
import { Option } from '@commander-js/extra-typings'
import { describe } from '#shared/messages.ts'
import { changing, type Cli } from '../define.ts'
import { lintText } from '../lint-text.ts'

export function declareLint({ program, session }: Cli): void {
  changing(
    program,
    'lint [path-or-id...]',
    'check skills against the specification and what each client loads',
    'lint ./skills --strict',
  )
    .option('--strict', 'hold the skills to the strictest client')
    .option('--fix', 'mend what is safe to mend, then report the rest')
    .addOption(
      new Option('--install-hook [dir]', 'lint before each commit in this git repository').conflicts('fix'),
    )
    .action(async (targets, { strict, fix, installHook, dryRun }, command) => {
      if (installHook !== undefined) {
        if (targets.length > 0) command.error('error: --install-hook takes one folder, and no skills')
        return session.change('lint.installHook', { path: installHook === true ? '.' : installHook, strict })
      }
      if (targets.length === 0) command.error('error: name a skill, or a folder of skills')
      if (fix && dryRun) return session.change('lint.fix', { targets })
      if (fix) await session.change('lint.fix', { targets }, { aside: true })

      // Only an id needs the tools' folders looked at; a CI job that gives paths is spared that.
      const arePaths = targets.every((target) => existsSync(target))
      const findings = await session[arePaths ? 'call' : 'look']('lint.run', { targets, strict })
      session.show(
        findings.map(({ said, ...finding }) => ({ ...finding, message: describe(said) })),
        () => lintText(findings),
      )
      if (findings.some(({ severity }) => severity === 'error')) process.exitCode = 1
    })
}
