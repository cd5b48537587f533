import './compare.css'
import { useState, type ReactNode } from 'react'
import type { ComparedSkill, Comparison } from '#shared/model/comparison.ts'
import type { Plan } from '#shared/model/plan.ts'
import type { Settlement } from '#shared/model/sources.ts'
import { previewChange } from '../changes/change.tsx'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { openDialog, useCloseDialog } from '../components/dialogs.ts'
import { Loaded, Path } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { Paged } from '../components/Paged.tsx'
import { explain } from '../data/call.ts'
import { useToolName } from '../data/library.ts'
import { useQuery } from '../data/query.ts'
import { openConflicts } from '../merge/MergeDialog.tsx'
import { AlignedTexts } from '../merge/Sides.tsx'
import { dotted, formatAgo, formatList } from '../text/format.ts'
import { say, t } from '../text/language.ts'

type Pair = Comparison['skills']

function Facts({ skills }: { skills: Pair }) {
  const toolName = useToolName()
  const usesOf = ({ usage, lastUsed, isUseMeasured }: ComparedSkill) =>
    dotted(
      !isUseMeasured && t('why.notMeasured'),
      formatList(
        usage.byTool.map(({ tool, uses }) => t('compare.usesIn', { count: uses, tool: toolName(tool) })),
      ),
      lastUsed !== null && t('compare.lastUsed', { when: formatAgo(lastUsed) }),
    )
  const placesOf = ({ places }: ComparedSkill) =>
    places.length > 0 &&
    places.map(({ path, tools }) => (
      <div key={path} className="compare-place">
        <Path path={path} />
        <span className="hint">{formatList(tools.map(toolName))}</span>
      </div>
    ))
  const row = (label: string, cell: (skill: ComparedSkill) => ReactNode) => (
    <div className="compare-pair">
      {skills.map((skill) => (
        <dl key={skill.id}>
          <dt className="muted">{label}</dt>
          <dd>{cell(skill) || <span className="muted">{t('compare.none')}</span>}</dd>
        </dl>
      ))}
    </div>
  )
  return (
    <>
      {row(t('compare.uses'), usesOf)}
      {row(t('compare.places'), placesOf)}
      {row(t('compare.cards'), ({ cards }) => formatList(cards.map(({ title }) => title)))}
      {skills.some(({ presets }) => presets.length > 0) &&
        row(t('compare.presets'), ({ presets }) => formatList(presets))}
      {row(
        t('compare.ownLines'),
        ({ ownLines }) => ownLines > 0 && <b>{t('compare.lines', { count: ownLines })}</b>,
      )}
    </>
  )
}

function Files({ diffs }: Pick<Comparison, 'diffs'>) {
  if (diffs.length === 0) return <Notice>{t('compare.identical')}</Notice>
  return (
    <Paged items={diffs} size={20}>
      {({ path, status, before, after }) => (
        <section key={path} className="sides box" aria-label={path}>
          <header className="pair">
            {[status === 'added', status === 'removed'].map((isAbsent, side) => (
              <div key={side} className="row">
                {isAbsent ? <span className="hint">{t('compare.noFile')}</span> : <Path path={path} />}
                {!isAbsent && [before, after][side] === null && (
                  <span className="hint">{t('diff.notShown')}</span>
                )}
              </div>
            ))}
          </header>
          <AlignedTexts mine={before} theirs={after} />
        </section>
      )}
    </Paged>
  )
}

function Compared({ comparison: { skills, diffs } }: { comparison: Comparison }) {
  const close = useCloseDialog()
  const [error, setError] = useState<unknown>()

  const apply = async (
    kept: ComparedSkill,
    other: ComparedSkill,
    settlements?: Record<string, Settlement>,
  ): Promise<Plan | null> => {
    const merge = settlements !== undefined
    const plan = await previewChange(
      'skills.keepOne',
      { keep: kept.id, drop: other.id, merge, settlements },
      { submitLabel: t(merge ? 'incoming.merge' : 'compare.submit') },
    )
    if (plan) close()
    return plan
  }
  const choose = (kept: ComparedSkill, other: ComparedSkill, merge: boolean) => {
    setError(undefined)
    if (!merge || kept.conflicts.length === 0)
      return apply(kept, other, merge ? {} : undefined).catch(setError)
    return openConflicts({
      draftId: `${kept.id}/${other.id}`,
      title: t('compare.mergeTitle', { keep: kept.id, drop: other.id }),
      hint: t('compare.mergeHint', { keep: kept.id, drop: other.id }),
      submitLabel: t('incoming.merge'),
      conflicts: kept.conflicts,
      onSettled: (settlements) => apply(kept, other, settlements),
    })
  }
  const head = (skill: ComparedSkill, other: ComparedSkill) => (
    <section aria-label={skill.id} className="compare-head">
      <h3>{skill.id}</h3>
      <p className="muted">{skill.description}</p>
      {skill.whyNotKept ? (
        <Notice>{say(skill.whyNotKept)}</Notice>
      ) : (
        <div className="row wrap">
          <Button onClick={() => choose(skill, other, false)}>{t('compare.keep')}</Button>
          {!skill.whyNotMerged && diffs.length > 0 && (
            <Button onClick={() => choose(skill, other, true)}>{t('compare.merge')}</Button>
          )}
        </div>
      )}
    </section>
  )

  return (
    <div className="compare">
      {error !== undefined && <Notice tone="danger">{explain(error)}</Notice>}
      <div className="box">
        <div className="compare-pair">
          {head(skills[0], skills[1])}
          {head(skills[1], skills[0])}
        </div>
        <Facts skills={skills} />
      </div>
      <Files diffs={diffs} />
    </div>
  )
}

function CompareDialog({ ids }: { ids: [string, string] }) {
  const answer = useQuery('skills.compare', { ids })
  return (
    <Dialog full title={t('compare.title')}>
      <p className="muted">{t('compare.hint')}</p>
      <Loaded answer={answer}>{(comparison) => <Compared comparison={comparison} />}</Loaded>
    </Dialog>
  )
}

export const openCompare = (first: string, second: string) =>
  openDialog(() => <CompareDialog ids={[first, second]} />)
