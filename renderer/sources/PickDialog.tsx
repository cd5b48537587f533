import { useMemo, useState } from 'react'
import type { CommandInput, CommandResult } from '#shared/commands/index.ts'
import type { SourceSkill } from '#shared/model/skill.ts'
import { CLASH_CHOICES, type ClashChoice } from '#shared/model/sources.ts'
import { Notices } from '../changes/PlanParts.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog } from '../components/dialogs.ts'
import { Checkbox, Choice, Select, toggled } from '../components/fields.tsx'
import { Badge, SourceName } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { SkillPicker } from '../components/SkillPicker.tsx'
import { call, explain } from '../data/call.ts'
import { useTools } from '../data/library.ts'
import { showScreen, showSkill } from '../data/navigation.ts'
import { say, t } from '../text/language.ts'
import { Place } from '../tools/ApplyDialog.tsx'
import { install } from './install.ts'
import { askForSource } from './SourceDialog.tsx'

function SourceNote({ skill: { state, findings, aside, path } }: { skill: SourceSkill }) {
  return (
    <>
      {findings.length > 0 && (
        <span title={findings.map(({ said }) => say(said)).join('\n')}>
          <Badge>{t('state.findings')}</Badge>
        </span>
      )}
      {aside && (
        <span title={path}>
          <Badge>{t(`aside.${aside}`)}</Badge>
        </span>
      )}
      <Badge tone={({ new: 'good', clash: 'warning', present: undefined } as const)[state]}>
        {t(`source.${state}`)}
      </Badge>
    </>
  )
}

type From = CommandInput<'skills.inspectSource'>
type Found = CommandResult<'skills.inspectSource'>

const isFolder = ({ source, ref }: From) =>
  !ref && /^(?:[/\\~.]|[a-z]:[/\\])/i.test(source) && !/\.(?:zip|skill|git)$/i.test(source)

const notYetHere = (skills: SourceSkill[]) =>
  skills.filter(({ state, aside }) => state !== 'present' && !aside).map(({ path }) => path)

/** Only its path tells one translation or copy from the next. */
const rowOf = (skill: SourceSkill) => ({
  ...skill,
  id: skill.path,
  description: skill.aside ? `${skill.path} · ${skill.description}` : skill.description,
})

function PickDialog({ from, found }: { from: From; found: Found }) {
  const [shown, setShown] = useState({ ...found, plugin: '' })
  const [fetching, setFetching] = useState(false)
  const [error, setError] = useState<unknown>()
  const skills = useMemo(() => shown.skills.map(rowOf), [shown])
  const [chosen, setChosen] = useState(notYetHere(found.skills))
  const [link, setLink] = useState(false)
  const [onClash, setOnClash] = useState<ClashChoice>('keep-both')
  const [ticked, setTicked] = useState(found.tools)
  const [project, setProject] = useState('')
  const offered = useTools().filter(
    (tool) =>
      (tool.installed || found.tools.includes(tool.id)) && (project ? tool.projectDir : tool.globalDir),
  )
  const tools = offered.flatMap(({ id }) => (ticked.includes(id) ? id : []))
  const plugin = found.plugins.find(({ name }) => name === shown.plugin)
  const canLink = isFolder(from) && !plugin?.elsewhere

  const choosePlugin = async (name: string) => {
    setFetching(true)
    setError(undefined)
    try {
      const next = name ? await call('skills.inspectSource', { ...from, plugin: name }) : found
      setShown({ ...next, plugin: name })
      setChosen(notYetHere(next.skills))
    } catch (thrown) {
      setError(thrown)
    }
    setFetching(false)
  }

  const add = async () => {
    // Asking for the whole source would also ask for the skills that it failed to deliver.
    const isAll =
      !shown.notices.some(({ code }) => code === 'error.skillNotFetched') &&
      skills.every(({ id, aside }) => chosen.includes(id) === !aside)
    const plan = await install({
      ...from,
      plugin: plugin?.name,
      skills: isAll ? undefined : chosen,
      link: link && canLink,
      onClash,
      tools,
      project: (tools.length > 0 && project) || undefined,
    })
    const [first, ...others] = plan?.skills ?? []
    if (first && others.length === 0) showSkill(first, 'overview')
    else if (plan) showScreen('library')
    return plan
  }

  return (
    <Dialog
      wide
      title={t('add.pick')}
      submitLabel={t('common.preview')}
      canSubmit={chosen.length > 0 && !fetching}
      working={fetching}
      onSubmit={add}
    >
      <div className="row">
        <SourceName url={from.source} />
        {from.ref && <Badge>{from.ref}</Badge>}
      </div>
      {found.plugins.length > 0 && (
        <fieldset className="field" disabled={fetching}>
          <legend>{t('state.plugin')}</legend>
          <Select
            label={t('state.plugin')}
            value={shown.plugin}
            options={[
              { value: '', label: t('add.wholeSource') },
              ...found.plugins.map(({ name, elsewhere }) => ({
                value: name,
                label: elsewhere ? t('add.pluginElsewhere', { name }) : name,
              })),
            ]}
            onChange={(name) => void choosePlugin(name)}
          />
          <p className="hint">{plugin?.description ?? t('add.marketplace')}</p>
        </fieldset>
      )}
      {error !== undefined && <Notice tone="danger">{explain(error)}</Notice>}
      {skills.length > 0 && (
        <SkillPicker
          skills={skills}
          chosen={chosen}
          onChange={setChosen}
          note={(skill) => <SourceNote skill={skill} />}
        />
      )}
      <Notices notices={shown.notices} />
      {skills.some(({ id, state }) => state === 'clash' && chosen.includes(id)) && (
        <Choice
          label={t('add.onClash')}
          value={onClash}
          options={CLASH_CHOICES.map((value) => ({ value, label: t(`clash.${value}`) }))}
          onChange={setOnClash}
        />
      )}
      {offered.length > 0 && (
        <fieldset className="field">
          <legend>{t('add.tools')}</legend>
          <div className="row wrap">
            {offered.map(({ id, name }) => (
              <Checkbox
                key={id}
                label={name}
                checked={ticked.includes(id)}
                onChange={(on) => setTicked(toggled(ticked, id, on))}
              />
            ))}
          </div>
        </fieldset>
      )}
      {ticked.length > 0 && <Place project={project} onChange={setProject} />}
      {canLink && (
        <Checkbox label={t('add.link')} hint={t('add.linkHint')} checked={link} onChange={setLink} />
      )}
    </Dialog>
  )
}

export async function addFromSource(from: From): Promise<void> {
  const found = await call('skills.inspectSource', from)
  openDialog(() => <PickDialog from={from} found={found} />)
}

export const chooseSource = () =>
  askForSource({ title: t('action.addSkills'), submitLabel: t('common.continue'), onSubmit: addFromSource })
