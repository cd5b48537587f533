import type { SkillLook } from '#shared/model/sources.ts'
import { points } from '#shared/score.ts'
import { Badge, Section } from '../components/layout.tsx'
import { Paged } from '../components/Paged.tsx'
import { VirtualList } from '../components/VirtualList.tsx'
import { isSerious, RiskList } from '../risks/RiskList.tsx'
import { formatSize } from '../text/format.ts'
import { t } from '../text/language.ts'

const seriousIn = ({ risks }: SkillLook) => risks.filter(isSerious).length

function Look({ look, open }: { look: SkillLook; open: boolean }) {
  const { skill, description, files, listingTokens, bodyTokens, overlap, risks } = look
  const scripts = files.filter(({ script }) => script).length
  const serious = seriousIn(look)
  return (
    <details className="look" open={open || serious > 0}>
      <summary>
        <b>{skill}</b>
        <Badge>{t('zone.files', { count: files.length })}</Badge>
        {scripts > 0 && <Badge tone="warning">{t('look.scripts', { count: scripts })}</Badge>}
        {serious > 0 && <Badge tone="danger">{t('look.serious', { count: serious })}</Badge>}
        {risks.length > serious && (
          <Badge tone="warning">{t('look.cautions', { count: risks.length - serious })}</Badge>
        )}
      </summary>
      <div className="stack tight">
        <div>
          <p>{description}</p>
          <p className="hint">{t('reach.cost', { listing: listingTokens, body: bodyTokens })}</p>
          {overlap && (
            <p className="hint">
              {t('look.overlap', { skill: overlap.id, percent: points(overlap.similarity) })}
            </p>
          )}
        </div>
        <RiskList risks={risks} />
        {files.length > 0 && (
          <VirtualList
            label={t('tab.files')}
            items={files.toSorted((a, b) => Number(b.script) - Number(a.script))}
            rows={4}
          >
            {({ path, size, script }) => (
              <>
                <span className="path clip grow">{path}</span>
                {script && <Badge tone="warning">{t('look.script')}</Badge>}
                <span className="hint">{formatSize(size)}</span>
              </>
            )}
          </VirtualList>
        )}
      </div>
    </details>
  )
}

/** What is about to be installed or updated, riskiest first. */
export function Looks({ looks }: { looks: SkillLook[] }) {
  if (looks.length === 0) return null
  const ordered = looks.toSorted((a, b) => seriousIn(b) - seriousIn(a) || b.risks.length - a.risks.length)
  return (
    <Section title={t('look.title')} hint={t('look.hint')}>
      <div className="box change-list">
        <Paged items={ordered} size={20}>
          {(look) => <Look key={look.skill} look={look} open={looks.length === 1} />}
        </Paged>
      </div>
    </Section>
  )
}
