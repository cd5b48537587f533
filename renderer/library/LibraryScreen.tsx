import './library.css'
import { Compass, FolderInput, Library, Plus, Search, Signpost } from 'lucide-react'
import { useMemo } from 'react'
import type { Ranked } from '#shared/model/listing.ts'
import { Button } from '../components/Button.tsx'
import { EmptyState, Loaded, Loading, ScreenHeader } from '../components/layout.tsx'
import { explain } from '../data/call.ts'
import { useOverview, useRanked, useSkills } from '../data/library.ts'
import { showScreen, useNavigation } from '../data/navigation.ts'
import { useScan } from '../data/scan.ts'
import { DownloadOffer } from '../embeddings/DownloadOffer.tsx'
import { useFit } from '../fit/use-fit.ts'
import { AllCards, SkillsOrCards } from '../lessons/AllCards.tsx'
import { CardHits } from '../lessons/CardHits.tsx'
import { openMatcher } from '../match/Matcher.tsx'
import { SkillPanel } from '../skill/SkillPanel.tsx'
import { chooseSource } from '../sources/PickDialog.tsx'
import { UpdatesButton } from '../sources/UpdatesDialog.tsx'
import { t } from '../text/language.ts'
import { FACETS, groupRows, rowsUnder, sectionRows, sortSkills } from './arrange.ts'
import { Footer } from './Footer.tsx'
import { openNewSkill } from './NewSkillDialog.tsx'
import { useAdopt } from './skill-actions.ts'
import { SkillTable } from './SkillTable.tsx'
import { Toolbar } from './Toolbar.tsx'
import { useFacetValues } from './use-facets.ts'
import { useResults } from './use-results.ts'
import { clearFilters, isByRank, useView } from './view.ts'

const FEW = 5

function NoSkills() {
  const { scanned } = useOverview()
  if (useScan(({ running }) => running) && !scanned)
    return <EmptyState icon={Search} title={t('library.looking')} />
  return (
    <EmptyState
      icon={Library}
      title={t('library.empty')}
      hint={t('library.emptyHint')}
      actions={
        <>
          <Button look="primary" icon={FolderInput} onClick={chooseSource}>
            {t('library.chooseSource')}
          </Button>
          <Button icon={Compass} onClick={() => showScreen('discover')}>
            {t('action.discover')}
          </Button>
        </>
      }
    />
  )
}

function Browser({ skills, count }: Ranked) {
  const { search, filters, only, group, sort } = useView()
  const openSkill = useNavigation(({ skill }) => skill)
  const valuesOf = useFacetValues([group, filters.preset ? 'preset' : ''])
  const { suggestions } = useFit()

  const foundIsUsual = useMemo(
    () => skills.filter(({ kind }) => kind === 'found').length > Math.max(FEW, skills.length / 2),
    [skills],
  )
  // Searching comes last, so that a keystroke does not sort or filter again.
  const filtered = useMemo(() => {
    const active = FACETS.filter((facet) => filters[facet])
    const sorted = sortSkills(skills, sort)
    if (!only && active.length === 0) return sorted
    return sorted.filter(
      (skill) =>
        (!only || only.has(skill.id)) &&
        active.every((facet) => valuesOf(facet, skill).includes(filters[facet] ?? '')),
    )
  }, [skills, sort, filters, only, valuesOf])
  const { first, related, weak, isLooking, error } = useResults(filtered, count, skills.length === count)
  const shown = useMemo(() => first.concat(related, weak), [first, related, weak])
  const inSections = isByRank(sort) && !group && !search.trim()
  const rows = useMemo(
    () =>
      inSections
        ? sectionRows(first, suggestions)
        : [
            ...groupRows(first, group, valuesOf),
            ...rowsUnder('related', related),
            ...rowsUnder('weak', weak),
          ],
    [first, related, weak, suggestions, inSections, group, valuesOf],
  )

  // The first rows are the true top of the plain list, but would be a false answer to a search or another order.
  const waiting =
    skills.length < count && (!inSections || only !== null || Object.values(filters).some(Boolean))

  return (
    <>
      <Toolbar skills={skills} />
      {search.trim() && <DownloadOffer />}
      {search.trim() && <CardHits search={search} />}
      <div className="browser">
        <div className="skill-list fill">
          {waiting ? (
            <Loading />
          ) : shown.length > 0 ? (
            <SkillTable
              rows={rows}
              shown={shown}
              all={first.length > 0 ? shown.slice(0, shown.length - weak.length) : shown}
              ranked={skills}
              isWhole={skills.length === count}
              foundIsUsual={foundIsUsual}
            />
          ) : isLooking ? (
            <p className="padded muted">{t('match.looking')}</p>
          ) : (
            <EmptyState
              icon={Search}
              title={t('library.noMatch')}
              hint={error === undefined ? t('library.noMatchHint') : explain(error)}
              actions={
                <>
                  <Button onClick={clearFilters}>{t('library.showAll')}</Button>
                  {search.trim() && (
                    <Button icon={Signpost} onClick={() => openMatcher(search)}>
                      {t('match.ask')}
                    </Button>
                  )}
                </>
              }
            />
          )}
        </div>
        {openSkill !== null && skills.some(({ id }) => id === openSkill) && <SkillPanel id={openSkill} />}
      </div>
      {skills.length === count ? (
        <Footer shown={shown} total={count} />
      ) : (
        <footer className="library-footer muted">{t('common.loading')}</footer>
      )}
    </>
  )
}

export function LibraryScreen() {
  const answer = useRanked()
  const skills = useSkills()
  const { onboarded } = useOverview().settings
  const listed = useNavigation((state) => state.listed)
  const adopt = useAdopt()
  const adoptable = useMemo(
    () => skills.filter(({ kind, project }) => kind === 'found' && project === null).length,
    [skills],
  )
  return (
    <>
      <ScreenHeader
        title={t('action.library')}
        actions={
          <>
            {Boolean(answer.data?.count) && <SkillsOrCards />}
            {onboarded && adoptable > 0 && (
              <Button look="quiet" onClick={() => adopt({})}>
                {t('adopt.count', { count: adoptable })}
              </Button>
            )}
            {onboarded && Boolean(answer.data?.count) && (
              <Button className="shrinks" icon={Signpost} onClick={() => openMatcher()}>
                <span className="clip">{t('action.match')}</span>
              </Button>
            )}
            {skills.some(({ origin }) => origin) && <UpdatesButton />}
            <Button icon={FolderInput} onClick={chooseSource}>
              {t('action.addSkills')}
            </Button>
            <Button icon={Plus} look={onboarded ? 'primary' : undefined} onClick={openNewSkill}>
              {t('action.newSkill')}
            </Button>
          </>
        }
      />
      <Loaded answer={answer}>
        {(ranked) =>
          ranked.count === 0 ? <NoSkills /> : listed === 'cards' ? <AllCards /> : <Browser {...ranked} />
        }
      </Loaded>
    </>
  )
}
