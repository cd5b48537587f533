import { Button } from '../components/Button.tsx'
import { Loaded, Path, Section, Setting } from '../components/layout.tsx'
import { call } from '../data/call.ts'
import { refreshAll, useQuery } from '../data/query.ts'
import { formatNumber } from '../text/format.ts'
import { say, t } from '../text/language.ts'
import { DownloadButton } from './DownloadButton.tsx'

const remove = () => call('embeddings.remove', {}).then(refreshAll)
const finish = () => call('embeddings.fill', { pace: 'waiting' }).then(refreshAll)

export function EmbeddingSettings() {
  return (
    <Section title={t('embeddings.title')}>
      <Loaded answer={useQuery('embeddings.status', {})}>
        {({ state, said, folder, isGiven, skills: { ready, total } }) => (
          <div className="box divided">
            <Setting title={t('embeddings.label')} hint={say(said)}>
              {isGiven && state === 'ready' && <Path path={folder} />}
              <DownloadButton code={said.code} />
              {!isGiven && state !== 'absent' && <Button onClick={remove}>{t('embeddings.remove')}</Button>}
            </Setting>
            {state === 'ready' && ready < total && (
              <Setting
                title={t('embeddings.progress', { ready: formatNumber(ready), total: formatNumber(total) })}
                hint={t('embeddings.progressHint')}
              >
                <Button onClick={finish}>{t('embeddings.finish')}</Button>
              </Setting>
            )}
          </div>
        )}
      </Loaded>
    </Section>
  )
}
