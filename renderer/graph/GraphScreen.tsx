import './graph.css'
import { Waypoints } from 'lucide-react'
import { useMemo, useState } from 'react'
import { EDGE_KINDS, type Graph } from '#shared/model/graph.ts'
import { Button } from '../components/Button.tsx'
import { Checkbox, toggled } from '../components/fields.tsx'
import { EmptyState, Loaded, ScreenHeader } from '../components/layout.tsx'
import { Paged } from '../components/Paged.tsx'
import { SearchBox } from '../components/SearchBox.tsx'
import { useSkills } from '../data/library.ts'
import { useQuery } from '../data/query.ts'
import { formatNumber } from '../text/format.ts'
import { t } from '../text/language.ts'
import { searchSkills } from '#shared/search.ts'
import { Focus } from './Focus.tsx'
import { arrange, type Group, type Linked } from './groups.ts'
import { focusOn, useGraphView } from './view.ts'

const PREVIEWED = 5

function SkillButton({ id, links }: Linked) {
  return (
    <button type="button" className="nav-item" title={id} onClick={() => focusOn(id)}>
      <span className="clip grow">{id}</span>
      <span className="muted" title={t('graph.links', { count: links })}>
        {formatNumber(links)}
      </span>
    </button>
  )
}

function GroupCard({ group: { hub, members } }: { group: Group }) {
  const [expanded, setExpanded] = useState(false)
  return (
    <section className="box graph-group" aria-label={t('graph.around', { skill: hub })}>
      <div className="row">
        <h2 className="clip grow">{t('graph.around', { skill: hub })}</h2>
        <span className="hint">{t('graph.skills', { count: members.length })}</span>
      </div>
      <Paged items={expanded ? members : members.slice(0, PREVIEWED)} size={60}>
        {(member) => <SkillButton key={member.id} {...member} />}
      </Paged>
      {!expanded && members.length > PREVIEWED && (
        <Button look="quiet" onClick={() => setExpanded(true)}>
          {t('common.showMore', { count: members.length - PREVIEWED })}
        </Button>
      )}
    </section>
  )
}

function Explorer({ graph }: { graph: Graph }) {
  const { kinds, focus } = useGraphView()
  const [search, setSearch] = useState('')
  const library = useSkills()
  const { skills, groups } = useMemo(
    () => arrange(graph.edges.filter(({ kind }) => kinds.includes(kind))),
    [graph, kinds],
  )
  const byKind = useMemo(() => Map.groupBy(graph.edges, ({ kind }) => kind), [graph])
  const links = useMemo(() => new Map(skills.map((skill) => [skill.id, skill.links])), [skills])
  const found = search.trim() ? searchSkills(library, search) : undefined
  // Choosing a skill ends the search.
  const [shown, setShown] = useState(focus)
  if (shown !== focus) {
    setShown(focus)
    if (focus !== null) setSearch('')
  }

  return (
    <>
      <div className="row wrap graph-toolbar">
        <SearchBox
          label={t('graph.search')}
          value={search}
          onChange={(text) => {
            setSearch(text)
            focusOn(null)
          }}
          onKeyDown={({ key, nativeEvent }) => {
            if (key === 'Enter' && !nativeEvent.isComposing && found?.[0]) focusOn(found[0].id)
          }}
        />
        {EDGE_KINDS.map((kind) => (
          <Checkbox
            key={kind}
            checked={kinds.includes(kind)}
            onChange={(on) => useGraphView.setState({ kinds: toggled(kinds, kind, on) })}
            label={
              <>
                {t(`graph.kind.${kind}`)}{' '}
                <span className="muted">{formatNumber(byKind.get(kind)?.length ?? 0)}</span>
              </>
            }
          />
        ))}
      </div>
      {focus !== null ? (
        <Focus key={focus} id={focus} />
      ) : found ? (
        <div className="scroll padded stack">
          <p className="hint">
            {found.length > 0 ? t('graph.skills', { count: found.length }) : t('picker.empty')}
          </p>
          <div className="graph-found">
            <Paged key={search} items={found} size={60}>
              {({ id }) => <SkillButton key={id} id={id} links={links.get(id) ?? 0} />}
            </Paged>
          </div>
        </div>
      ) : groups.length === 0 ? (
        <EmptyState
          icon={Waypoints}
          title={t('graph.empty')}
          hint={t(graph.edges.length > 0 ? 'graph.filteredHint' : 'graph.emptyHint')}
        />
      ) : (
        <div className="scroll padded stack">
          <p className="hint">
            {t('graph.summary', { linked: formatNumber(skills.length), skills: formatNumber(graph.skills) })}
          </p>
          <div className="graph-groups">
            <Paged items={groups} size={24}>
              {(group) => <GroupCard key={group.hub} group={group} />}
            </Paged>
          </div>
        </div>
      )}
    </>
  )
}

export function GraphScreen() {
  const answer = useQuery('graph.get', {})
  return (
    <>
      <ScreenHeader title={t('action.graph')} hint={t('graph.hint')} />
      <Loaded answer={answer}>{(graph) => <Explorer graph={graph} />}</Loaded>
    </>
  )
}
