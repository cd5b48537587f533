import { Fragment } from 'react'
import { Paged } from '../components/Paged.tsx'
import { t } from '../text/language.ts'
import { asText } from './form-values.ts'

function Value({ value }: { value: unknown }) {
  if (!Array.isArray(value)) return <span className="run-text">{asText(value)}</span>
  if (value.length === 0) return <span className="muted">{t('run.emptyList')}</span>
  return (
    <ul className="run-list">
      <Paged items={value} size={50}>
        {(item, index) => (
          <li key={index} className="run-text">
            {asText(item)}
          </li>
        )}
      </Paged>
    </ul>
  )
}

/** A skill's input or output. It is never read as Markdown or HTML. */
export function ValueList({ values }: { values: unknown }) {
  if (values === null || values === undefined) return null
  if (typeof values !== 'object' || Array.isArray(values)) return <Value value={values} />
  return (
    <dl className="facts">
      {Object.entries(values).map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>
            <Value value={value} />
          </dd>
        </Fragment>
      ))}
    </dl>
  )
}
