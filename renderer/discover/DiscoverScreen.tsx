import { CloudOff, Compass, Search, X } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import type { Discovery } from '#shared/model/sources.ts'
import { Button } from '../components/Button.tsx'
import { Badge, EmptyState, ScreenHeader, SourceName } from '../components/layout.tsx'
import { SearchBox } from '../components/SearchBox.tsx'
import { explain } from '../data/call.ts'
import { useSkills } from '../data/library.ts'
import { showSkill } from '../data/navigation.ts'
import { install } from '../sources/install.ts'
import { chooseSource } from '../sources/PickDialog.tsx'
import { t } from '../text/language.ts'
import { Gaps } from './Gaps.tsx'
import { useSearch } from './use-search.ts'

const LONGEST_QUERY = 200

function Result({ found: { name, source, skillId, installs, installedAs } }: { found: Discovery }) {
  const [addedAs, setAddedAs] = useState<string>()
  const installed = useSkills().find(({ id }) => id === (addedAs ?? installedAs))
  const add = async () => setAddedAs((await install({ source, skills: [skillId] }))?.skills[0])
  return (
    <li className="row">
      <div className="grow">
        <div className="row">
          <b className="clip">{name}</b>
          {installed && <Badge tone="good">{t('state.library')}</Badge>}
        </div>
        <SourceName url={source} />
      </div>
      {installs !== null && <span className="muted">{t('discover.installs', { count: installs })}</span>}
      <Button className="even" onClick={installed ? () => showSkill(installed.id, 'overview') : add}>
        {installed ? t('overlap.open') : `${t('discover.install')}…`}
      </Button>
    </li>
  )
}

function Results({ idle, searching, data, error, retry }: ReturnType<typeof useSearch>) {
  const actions = <Button onClick={chooseSource}>{t('discover.byAddress')}</Button>
  if (idle)
    return (
      <EmptyState
        icon={Compass}
        title={t('discover.start')}
        hint={t('discover.startHint')}
        actions={actions}
      />
    )
  if (searching && !data?.length) return null
  if (!data) {
    const again = <Button onClick={retry}>{t('common.retry')}</Button>
    return <EmptyState icon={CloudOff} title={t('discover.failed')} hint={explain(error)} actions={again} />
  }
  if (data.length === 0)
    return (
      <EmptyState
        icon={Search}
        title={t('library.noMatch')}
        hint={t('discover.noMatchHint')}
        actions={actions}
      />
    )
  return (
    <div className="scroll page">
      <ul className="box divided" aria-busy={searching}>
        {data.map((found) => (
          <Result key={`${found.source} ${found.skillId}`} found={found} />
        ))}
      </ul>
    </div>
  )
}

export function DiscoverScreen() {
  const [words, setWords] = useState('')
  const search = useSearch(words.trim())
  const input = useRef<HTMLInputElement>(null)
  useEffect(() => input.current?.focus(), [])
  return (
    <>
      <ScreenHeader title={t('action.discover')} hint={t('discover.hint')} />
      <div className="toolbar">
        <SearchBox
          ref={input}
          label={t('discover.search')}
          maxLength={LONGEST_QUERY}
          value={words}
          onChange={setWords}
        />
        <p className="hint grow">{t('discover.privacy')}</p>
        <output className="muted">{search.searching && t('match.looking')}</output>
        {search.searching && (
          <Button look="quiet" icon={X} label={t('common.stop')} onClick={() => setWords('')} />
        )}
      </div>
      {search.idle && <Gaps onSearch={setWords} />}
      <Results {...search} />
    </>
  )
}
