import { FolderOpen } from 'lucide-react'
import { useState } from 'react'
import type { CommandInput } from '#shared/commands/index.ts'
import { LINK_MODES, type LinkMode } from '#shared/model/targets.ts'
import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Checkbox, Choice, Select, toggled } from '../components/fields.tsx'
import { request } from '../data/bridge.ts'
import { usePresets, useProjects, useTargets, useTools } from '../data/library.ts'
import { formatList } from '../text/format.ts'
import { shortenPath, t } from '../text/language.ts'

interface Choices {
  presets?: string[]
  tools?: string[]
  project?: string
}

export const chooseProject = () => request('chooseFolder', { title: t('project.choose') })

/** The plan offers to take the tool's other skills off its list, and adopts what a Top N needs. */
export const previewApply = (input: CommandInput<'targets.apply'>) =>
  previewChange(
    'targets.apply',
    { ...input, adopt: true },
    { submitLabel: t('apply.submit'), offerOnly: true },
  )

export function Place({ project, onChange }: { project: string; onChange: (project: string) => void }) {
  const known = useProjects()
    .filter(({ missing }) => !missing)
    .map(({ path }) => path)
  const paths = [...new Set([...known, project])].filter(Boolean)
  return (
    <fieldset className="field">
      <legend>{t('apply.where')}</legend>
      <div className="row">
        {paths.length === 0 ? (
          <span className="grow">{t('apply.global')}</span>
        ) : (
          <Select
            className="grow"
            label={t('apply.where')}
            value={project}
            options={[
              { value: '', label: t('apply.global') },
              ...paths.map((value) => ({ value, label: shortenPath(value) })),
            ]}
            onChange={onChange}
          />
        )}
        <Button icon={FolderOpen} onClick={async () => onChange((await chooseProject()) ?? project)}>
          {t('project.choose')}
        </Button>
      </div>
    </fieldset>
  )
}

/** Where there is just one thing to choose, it starts chosen. */
const ifOnlyOne = (options: string[]) => (options.length === 1 ? options : [])

function ApplyDialog({ initial, onClose }: { initial: Choices; onClose: () => void }) {
  const allPresets = usePresets()
  const targets = useTargets()
  const [picked, setPresets] = useState(initial.presets?.length ? initial.presets : undefined)
  const presets = picked ?? ifOnlyOne(allPresets.map(({ name }) => name))
  const [chosen, setTicked] = useState(initial.tools)
  const [project, setProject] = useState(initial.project ?? '')
  const [mode, setMode] = useState<LinkMode | ''>('')
  const [everyTool, setEveryTool] = useState(false)

  const able = useTools().filter((tool) => (project ? tool.projectDir : tool.globalDir))
  const ticked = chosen ?? ifOnlyOne(able.flatMap(({ id, installed }) => (installed ? id : [])))
  const tools = able.filter(({ id }) => ticked.includes(id)).map(({ id }) => id)
  const shown = able
    .filter(({ id, installed }) => everyTool || installed || ticked.includes(id))
    .toSorted((a, b) => Number(b.installed) - Number(a.installed))
  const holding = (id: string) => {
    const held =
      targets.find((target) => target.tool === id && (target.project ?? '') === project)?.presets ?? []
    return held.length > 0 ? t('apply.holds', { presets: formatList(held) }) : undefined
  }
  const apply = () => previewApply({ presets, tools, project: project || undefined, mode: mode || undefined })

  return (
    <Dialog
      wide
      title={t('apply.title')}
      submitLabel={t('common.preview')}
      canSubmit={presets.length > 0 && tools.length > 0}
      onSubmit={apply}
      onClose={onClose}
    >
      <Place project={project} onChange={setProject} />
      <div className="columns">
        <fieldset className="field">
          <legend>{t('action.presets')}</legend>
          <div className="box choices">
            {allPresets.map(({ name, members }) => (
              <Checkbox
                key={name}
                label={name}
                hint={t('common.skills', { count: members.length })}
                checked={presets.includes(name)}
                onChange={(on) => setPresets(toggled(presets, name, on))}
              />
            ))}
            {allPresets.length === 0 && <p className="muted">{t('apply.noPresets')}</p>}
          </div>
        </fieldset>
        <fieldset className="field">
          <legend>{t('column.tools')}</legend>
          <div className="box choices">
            {shown.map(({ id, name }) => (
              <Checkbox
                key={id}
                label={name}
                hint={holding(id)}
                checked={ticked.includes(id)}
                onChange={(on) => setTicked(toggled(ticked, id, on))}
              />
            ))}
            {!everyTool && (
              <Button look="link" onClick={() => setEveryTool(true)}>
                {t('apply.everyTool')}
              </Button>
            )}
          </div>
        </fieldset>
      </div>
      <p className="hint">{t('apply.hint')}</p>
      <Choice<LinkMode | ''>
        label={t('apply.mode')}
        value={mode}
        options={[
          { value: '', label: t('skill.automatic'), hint: t('apply.modeHint') },
          ...LINK_MODES.map((value) => ({ value, label: t(`mode.${value}`), hint: t(`modeHint.${value}`) })),
        ]}
        onChange={setMode}
      />
    </Dialog>
  )
}

export const openApply = (initial: Choices) =>
  openDialog((close) => <ApplyDialog initial={initial} onClose={close} />)
