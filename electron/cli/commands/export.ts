import { extname, resolve } from 'node:path'
import { Option } from '@commander-js/extra-typings'
import { EXPORT_FORMATS, type ExportFormat } from '#shared/model/sources.ts'
import { changing, typedPath, type Cli, ifAny } from '../define.ts'

const EXTENSIONS: Record<ExportFormat, string> = { skill: '.skill', zip: '.zip', folder: '' }

const formatOfPath = (path: string): ExportFormat =>
  EXPORT_FORMATS.find((format) => EXTENSIONS[format] === extname(path).toLowerCase()) ?? 'folder'

/** A preset's name, or an id as it was typed, may hold characters that a file name cannot. */
const asFileName = (name: string): string =>
  name.replace(/[/\\]$/, '').replaceAll(/[\p{Cc}/\\:*?"<>|]/gu, '-')

export function declareExport({ program, session }: Cli): void {
  changing(
    program,
    'export [ids...]',
    'write skills as a .skill or .zip file, or as a folder for `skills add`',
    'export --preset daily --to daily.zip',
  )
    .option('--preset <name>', "also this preset's skills")
    .option('--to <path>', 'the file or folder to make (default: in the current folder)')
    .addOption(new Option('--format <format>', 'default: from the extension of --to').choices(EXPORT_FORMATS))
    .action(async (ids, { preset, to, format: asked }, command) => {
      if (ids.length === 0 && preset === undefined)
        command.error('error: name skills to export, or a --preset')
      const only = ids.length === 1 && preset === undefined ? ids[0] : undefined
      const format = asked ?? (to ? formatOfPath(to) : only ? 'skill' : 'zip')
      const path = to ? typedPath(to) : resolve(asFileName(only ?? preset ?? 'skills') + EXTENSIONS[format])
      // Skills that are only found in a tool's folder are known once it has been looked at.
      await session.call('app.scan', { quick: true, ...(only && { before: 'skills.export', skill: only }) })
      await session.change('skills.export', { ids: ifAny(ids), preset, to: path, format })
    })
}
