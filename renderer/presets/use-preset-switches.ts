import { Layers } from 'lucide-react'
import { usePresets, useTools } from '../data/library.ts'
import { t } from '../text/language.ts'
import { previewApply } from '../tools/ApplyDialog.tsx'

/** For the palette: each preset in each installed tool that does not hold it yet. */
export function usePresetSwitches() {
  const tools = useTools().filter(({ installed, globalDir }) => installed && globalDir)
  return usePresets().flatMap(({ name, appliedTo }) =>
    tools
      .filter(({ id }) => !appliedTo.some(({ tool, project }) => tool === id && project === null))
      .map((tool) => ({
        label: t('preset.use', { preset: name, tool: tool.name }),
        icon: Layers,
        run: () => previewApply({ presets: [name], tools: [tool.id] }),
      })),
  )
}
