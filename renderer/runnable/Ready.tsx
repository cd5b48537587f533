import type { Readiness, ReadyFinding } from '#shared/model/ready.ts'
import { Button } from '../components/Button.tsx'
import { TextField } from '../components/fields.tsx'
import { Badge, Section } from '../components/layout.tsx'
import { Notice } from '../components/Notice.tsx'
import { Paged } from '../components/Paged.tsx'
import { Severity } from '../components/Severity.tsx'
import { activityIn } from '../skill/activity.ts'
import { LineLink } from '../skill/LineLink.tsx'
import { Failure, Working } from '../skill/Working.tsx'
import { formatMoment } from '../text/format.ts'
import { say, t } from '../text/language.ts'

const TONES = { ready: 'good', 'not-ready': 'danger', incomplete: 'warning' } as const

const { useActivity, setActivity, perform, announce } = activityIn<
  'ready',
  { seconds: string; megabytes: string; last: { report: Readiness; at: number } }
>('run')

const quotaOf = (text: string): number | undefined => (text.trim() ? Number(text) : undefined)
const isQuota = (quota = 1): boolean => Number.isFinite(quota) && quota > 0

function Finding({ finding: { path, line, said } }: { finding: ReadyFinding }) {
  return (
    <li className="row top">
      <span className="grow muted">{say(said)}</span>
      <LineLink path={path} line={line} />
    </li>
  )
}

function Report({ report: { verdict, version, checks }, at }: { report: Readiness; at: number }) {
  return (
    <section className="box divided ready-report" aria-label={t('ready.report')}>
      <div className="row">
        <Badge tone={TONES[verdict]}>{t(`ready.verdict.${verdict}`)}</Badge>
        <span className="hint">{t('ready.checked', { version, time: formatMoment(at) })}</span>
      </div>
      {checks.map(({ name, severity, findings }) => (
        <div key={name} className="row top">
          <Severity of={severity === 'skipped' ? 'unknown' : severity} />
          <div className="grow">
            <b>{t(`ready.check.${name}`)}</b>
            <ul>
              <Paged items={findings} size={8}>
                {(finding, index) => <Finding key={index} finding={finding} />}
              </Paged>
            </ul>
          </div>
        </div>
      ))}
    </section>
  )
}

export function Ready({ skill }: { skill: string }) {
  const { seconds = '', megabytes = '', last, running, error } = useActivity(skill)
  const [maxSeconds, maxMemoryMb] = [quotaOf(seconds), quotaOf(megabytes)]
  const valid = isQuota(maxSeconds) && isQuota(maxMemoryMb)
  const pending = last?.report.pending

  const check = async (confirm?: string) => {
    setActivity(skill, { last: undefined })
    const report = await perform(skill, 'ready', 'ready.check', {
      id: skill,
      maxSeconds,
      maxMemoryMb,
      confirm,
    })
    if (!report) return
    setActivity(skill, { last: { report, at: Date.now() } })
    announce(skill, `${skill}: ${t(`ready.verdict.${report.verdict}`)}`)
  }

  return (
    <Section title={t('run.part.ready')} hint={t('ready.hint')}>
      <div className="row ready-quota">
        <TextField
          label={t('ready.maxSeconds')}
          placeholder={t('common.optional')}
          value={seconds}
          onChange={(text) => setActivity(skill, { seconds: text })}
        />
        <TextField
          label={t('ready.maxMemory')}
          placeholder={t('common.optional')}
          value={megabytes}
          onChange={(text) => setActivity(skill, { megabytes: text })}
        />
        <Button look="primary" disabled={!valid || running !== undefined} onClick={() => check()}>
          {t('ready.start')}
        </Button>
      </div>
      {!valid && <Notice tone="danger">{t('ready.badQuota')}</Notice>}
      {running && <Working job={running.job} title={t('ready.running')} />}
      <Failure error={error} onDismiss={() => setActivity(skill, { error: undefined })} />
      {pending && (
        <Notice
          tone="warning"
          action={
            <Button disabled={!valid} onClick={() => check(pending.digest)}>
              {t('ready.confirm')}
            </Button>
          }
        >
          <p>{t('ready.writes')}</p>
          {pending.inputs.map((input, index) => (
            <p key={index}>
              <code>{input}</code>
            </p>
          ))}
        </Notice>
      )}
      {last && <Report {...last} />}
    </Section>
  )
}
