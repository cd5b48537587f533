import { Play } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import { message } from '#shared/messages.ts'
import {
  awaitsConfirmation,
  type Manifest,
  type ManifestInput,
  type RunResult,
  type Values,
} from '#shared/model/runnable.ts'
import { Button } from '../components/Button.tsx'
import { Badge } from '../components/layout.tsx'
import { Failure, Working } from '../skill/Working.tsx'
import { say, t } from '../text/language.ts'
import { run, setActivity, useActivity } from './activity.ts'
import { initialText, readField } from './form-values.ts'
import { InputField } from './InputField.tsx'
import { ValueList } from './ValueList.tsx'

const TONES = { success: 'good', failed: 'danger', rejected: 'danger', pending: 'warning' } as const

/** No input can have this name. */
const OTHERS = '*'

const otherParameters = (): ManifestInput => ({
  name: OTHERS,
  type: 'object',
  required: false,
  description: t('run.moreInputsHint'),
})

const resultMessage = ({ said, message: text }: RunResult): string => (said ? say(said) : text)

function Outcome({ id, input, result }: { id: string; input: Values; result: RunResult }) {
  const { status, requestId, degraded, output, filesIn } = result
  const ref = useRef<HTMLElement>(null)
  useEffect(() => {
    ref.current?.scrollIntoView({ block: 'nearest' })
  }, [])
  const pending = awaitsConfirmation(result)
  return (
    <section ref={ref} className="box divided" aria-label={t('run.result')}>
      <div className="row top">
        <Badge tone={TONES[status]}>{t(`run.status.${status}`)}</Badge>
        {degraded && <Badge tone="warning">{t('run.degraded')}</Badge>}
        <p className="grow run-text">{pending ? t('run.pendingHint') : resultMessage(result)}</p>
      </div>
      <div className="run-values">
        <ValueList values={pending ? input : output} />
      </div>
      {status === 'pending' && !pending && (
        <div className="row">
          <p className="hint">{t('run.ownPending')}</p>
        </div>
      )}
      {filesIn && (
        <div className="row">
          <p className="grow run-text">{say(message('run.filesIn', { path: filesIn }))}</p>
        </div>
      )}
      <div className="row">
        <span className="hint clip grow">{t('run.request', { requestId })}</span>
        {pending && (
          <>
            <Button onClick={() => setActivity(id, { last: undefined })}>{t('common.cancel')}</Button>
            <Button look="primary" onClick={() => run(id, input, requestId)}>
              {t('run.confirm')}
            </Button>
          </>
        )}
      </div>
    </section>
  )
}

export function RunForm({ id, manifest, trusted }: { id: string; manifest: Manifest; trusted: boolean }) {
  const { typed, routed = {}, last, running, error } = useActivity(id)
  const [submitted, setSubmitted] = useState(false)
  const inputs = manifest.open_inputs ? [...manifest.inputs, otherParameters()] : manifest.inputs
  const undeclared = Object.entries(routed).filter(([name]) => !inputs.some((input) => input.name === name))
  const starting = new Map(Object.entries(routed))
  if (undeclared.length > 0) starting.set(OTHERS, Object.fromEntries(undeclared))
  const fields = inputs.map((input) => {
    const text = typed?.get(input.name) ?? initialText(input, starting.get(input.name))
    return { input, text, ...readField(input, text) }
  })
  const refusal = last?.result.error === 'input' ? last.result.said : null
  const refused = fields.find(({ input }) => input.name === refusal?.params.name)

  const errorOf = (field: (typeof fields)[number]): string | undefined => {
    if (submitted && field.fault) return t(`run.fault.${field.fault}`)
    return refusal && field === refused ? say(refusal) : undefined
  }
  const change = (name: string, text: string) =>
    setActivity(id, {
      typed: new Map(typed).set(name, text),
      // A pending request must not outlive the values that it was made from.
      ...((refusal || last?.result.status === 'pending') && { last: undefined }),
    })
  const submit = () => {
    setSubmitted(true)
    if (running || fields.some(({ fault }) => fault)) return
    const given = fields.map(({ input, value = input.default }) => [input.name, value] as const)
    const { [OTHERS]: others, ...named } = Object.fromEntries(
      given.filter(([, value]) => value !== undefined),
    )
    void run(id, { ...named, ...(others as Values | undefined) })
  }

  return (
    <>
      <form
        className="stack run-form"
        onSubmit={(event) => {
          event.preventDefault()
          submit()
        }}
      >
        {fields.map((field) => (
          <InputField
            key={field.input.name}
            input={field.input}
            label={field.input.name === OTHERS ? t('run.moreInputs') : field.input.name}
            text={field.text}
            error={errorOf(field)}
            onChange={(text) => change(field.input.name, text)}
          />
        ))}
        <div className="row">
          <Button type="submit" look="primary" icon={Play} disabled={!trusted || running !== undefined}>
            {manifest.executor.writes ? t('run.startWrite') : t('run.start')}
          </Button>
          <span className="hint">{manifest.executor.writes ? t('run.writes') : t('run.readsOnly')}</span>
        </div>
      </form>
      <div className="stack tight run-status" aria-live="polite">
        {running && <Working job={running.job} title={t('run.running')} />}
        <Failure error={error} onDismiss={() => setActivity(id, { error: undefined })} />
        {last && !refused && <Outcome id={id} {...last} />}
      </div>
    </>
  )
}
