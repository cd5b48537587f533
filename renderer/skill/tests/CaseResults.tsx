import type { CaseResult } from '#shared/model/testing.ts'
import { Notice } from '../../components/Notice.tsx'
import { Paged } from '../../components/Paged.tsx'
import { dotted, formatList, formatSeconds } from '../../text/format.ts'
import { say, t } from '../../text/language.ts'
import { Fold, Verbatim, VerdictBadge } from './parts.tsx'
import { costText } from './wording.ts'

function Case({ result, startsOpen }: { result: CaseResult; startsOpen: boolean }) {
  const { verdict, prompt, grades, error, output, tools, skillUsed, cost, seconds } = result
  return (
    <Fold
      label={result.case}
      startsOpen={startsOpen}
      summary={
        <>
          <VerdictBadge verdict={verdict} />
          <span className="grow clip">
            <b>{result.case}</b> <span className="muted">{prompt}</span>
          </span>
        </>
      }
    >
      {error && (
        <Notice tone="warning">
          <p>{say(error)}</p>
          {result.verdict === 'error' && <p className="hint">{t('tests.errorHint')}</p>}
        </Notice>
      )}
      <dl className="facts">
        <dt>{t('tests.prompt')}</dt>
        <dd>
          <Verbatim label={t('tests.prompt')} text={prompt} />
        </dd>
        {grades.length > 0 && <dt>{t('tests.grades')}</dt>}
        {grades.map(({ kind, text, passed, evidence }, index) => (
          <dd key={index} className="row top grade">
            <VerdictBadge verdict={passed ? 'pass' : 'fail'} />
            <span className="grow">
              {kind !== 'assertion' && <b>{t(`tests.check.${kind}`)} </b>}
              {text}
              <span className="hint">{evidence}</span>
            </span>
          </dd>
        ))}
        {output && (
          <>
            <dt>{t('tests.output')}</dt>
            <dd>
              <Verbatim label={t('tests.output')} text={output} />
            </dd>
          </>
        )}
      </dl>
      <p className="hint">
        {dotted(
          verdict !== 'error' && (skillUsed ? t('tests.skillUsed') : t('tests.skillUnused')),
          tools.length > 0 && t('tests.toolsCalled', { tools: formatList([...new Set(tools)]) }),
          formatSeconds(seconds),
          costText(cost),
        )}
      </p>
    </Fold>
  )
}

/** The first case that failed starts open, or else the first that did not pass. */
export function CaseResults({ results }: { results: CaseResult[] }) {
  const firstWrong =
    results.find(({ verdict }) => verdict === 'fail') ?? results.find(({ verdict }) => verdict !== 'pass')
  return (
    <ul className="box divided">
      <Paged items={results} size={20}>
        {(result, index) => <Case key={index} result={result} startsOpen={result === firstWrong} />}
      </Paged>
    </ul>
  )
}
