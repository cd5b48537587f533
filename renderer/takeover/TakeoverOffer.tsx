import './takeover.css'
import { PreviewButton } from '../changes/PreviewButton.tsx'
import { Badge, Path, Section } from '../components/layout.tsx'
import { useQuery } from '../data/query.ts'
import { t } from '../text/language.ts'

const KINDS = ['sources', 'tags', 'presets', 'projects', 'tools'] as const

/** Shown only while another app that shares the library folder has something we lack. */
export function TakeoverOffer() {
  const apps = useQuery('takeover.find', {}).data?.filter(({ pending }) => pending) ?? []
  if (apps.length === 0) return null
  return (
    <Section title={t('takeover.title')} hint={t('takeover.hint')}>
      <div className="box padded row wrap takeover">
        <div className="grow stack tight">
          {apps.map(({ path, counts }) => (
            <div key={path}>
              <div className="row wrap">
                {KINDS.filter((kind) => counts[kind] > 0).map((kind) => (
                  <Badge key={kind}>{t(`takeoverCount.${kind}`, { count: counts[kind] })}</Badge>
                ))}
              </div>
              <Path path={path} />
            </div>
          ))}
        </div>
        <PreviewButton label={t('takeover.submit')} command="takeover.apply" input={{}} />
      </div>
    </Section>
  )
}
