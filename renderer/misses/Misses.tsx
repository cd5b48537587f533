import './misses.css'
import { useState } from 'react'
import type { Misfire, Miss } from '#shared/model/misses.ts'
import { previewChange, runChange } from '../changes/change.tsx'
import { openCompare } from '../compare/CompareDialog.tsx'
import { Button } from '../components/Button.tsx'
import { Badge } from '../components/layout.tsx'
import { SkillLink } from '../components/SkillLink.tsx'
import { call } from '../data/call.ts'
import { showSkill } from '../data/navigation.ts'
import { useQuery } from '../data/query.ts'
import { RowSection } from '../insights/RowSection.tsx'
import { formatDate } from '../text/format.ts'
import { t } from '../text/language.ts'
import { openTidy } from '../tidy/TidyDialog.tsx'

const PROMPTS_SHOWN = 2

/** Tidying would hide a skill that has never been loaded, unless it is pinned. Without the tidy, the pin goes again. */
async function pinAndTidy(ids: string[], tools: string[]): Promise<void> {
  const { operation } = await call('skills.annotate', { ids, pinned: true })
  let isTidied = false
  try {
    isTidied = await openTidy({ tools })
  } finally {
    if (!isTidied && operation !== null) await runChange('log.undo', { operation })
  }
}

async function applyFix({ skill, tool, project, fix, rival, needsAdopting }: Miss): Promise<void> {
  const [ids, tools] = [[skill], [tool]]
  if (fix === 'switch-on')
    await previewChange('targets.switch', {
      ids,
      tools,
      project: project ?? undefined,
      to: 'on',
      adopt: true,
    })
  else if (fix === 'tidy') await pinAndTidy(ids, tools)
  else if (rival) openCompare(skill, rival)
  else if (!needsAdopting || (await previewChange('skills.adopt', { ids }))) showSkill(skill, 'improve')
}

function MissRow({ miss, isNamed }: { miss: Miss; isNamed: boolean }) {
  const { skill, toolName, cause, rival, isInferred, fix, canSave, prompts } = miss
  const [showsAll, setShowsAll] = useState(false)
  const more = showsAll ? 0 : prompts.length - PROMPTS_SHOWN
  return (
    <article className="stack tight" aria-label={skill}>
      <div className="row wrap">
        <div className="grow">
          {isNamed && <SkillLink id={skill} />}
          <p className="muted">
            {t(`misses.cause.${cause}`, { tool: toolName, rival: rival ?? '' })}{' '}
            {isInferred && <Badge>{t('misses.inferred')}</Badge>}
            {!fix && cause !== 'wording' && <Badge>{t('misses.fixed')}</Badge>}
          </p>
        </div>
        {fix && <Button onClick={() => applyFix(miss)}>{t(`misses.fix.${fix}`)}</Button>}
      </div>
      {prompts.slice(0, showsAll ? undefined : PROMPTS_SHOWN).map(({ key, text, at, isSaved }) => (
        <div key={key} className="row wrap missed-prompt">
          <p className="grow">
            {text} <span className="hint">{formatDate(at)}</span>
          </p>
          {isSaved && <Badge>{t('misses.saved')}</Badge>}
          {canSave && !isSaved && (
            <Button look="quiet" onClick={() => runChange('misses.save', { key })}>
              {t('misses.save')}
            </Button>
          )}
        </div>
      ))}
      {more > 0 && (
        <div className="row">
          <Button look="quiet" onClick={() => setShowsAll(true)}>
            {t('misses.more', { count: more })}
          </Button>
        </div>
      )}
    </article>
  )
}

function MisfireRow({ misfire: { skill, ...counts }, isNamed }: { misfire: Misfire; isNamed: boolean }) {
  return (
    <article className="row wrap" aria-label={skill}>
      <div className="grow">
        {isNamed && <SkillLink id={skill} />}
        <p className="muted">{t('misfires.counts', counts)}</p>
      </div>
      <Button onClick={() => showSkill(skill, 'method')}>{t('zone.showMethod')}</Button>
    </article>
  )
}

/** For one skill, or for all. It is there only when it has something to say. */
export function Misses({ id }: { id?: string }) {
  const { misses = [], misfires = [] } = useQuery('misses.list', id ? { id } : {}).data ?? {}
  return (
    <>
      {misses.length > 0 && (
        <RowSection title={t('misses.title')} hint={t('misses.hint')} empty="" items={misses}>
          {(miss) => <MissRow key={miss.prompts.at(-1)?.key} miss={miss} isNamed={!id} />}
        </RowSection>
      )}
      {misfires.length > 0 && (
        <RowSection title={t('misfires.title')} hint={t('misfires.hint')} empty="" items={misfires}>
          {(misfire) => <MisfireRow key={misfire.skill} misfire={misfire} isNamed={!id} />}
        </RowSection>
      )}
    </>
  )
}
