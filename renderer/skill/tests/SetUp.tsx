import type { SelfCheck } from '#shared/model/testing.ts'
import { previewChange } from '../../changes/change.tsx'
import { PreviewButton } from '../../changes/PreviewButton.tsx'
import { Button } from '../../components/Button.tsx'
import { Dialog } from '../../components/Dialog.tsx'
import { openDialog } from '../../components/dialogs.ts'
import { Badge, Section, Setting } from '../../components/layout.tsx'
import { Scrollable } from '../../components/Scrollable.tsx'
import { request } from '../../data/bridge.ts'
import { call } from '../../data/call.ts'
import { showScreen } from '../../data/navigation.ts'
import { say, t } from '../../text/language.ts'

const TONES = { ok: 'good', absent: undefined, broken: 'danger' } as const

function SelfChecks({ checks }: { checks: SelfCheck[] }) {
  return (
    <Dialog wide title={t('tests.selftest')}>
      <Scrollable className="box" label={t('tests.selftest')}>
        <ul className="divided self-checks">
          {checks.map(({ name, state, said }) => (
            <li key={name} className="row">
              <Badge tone={TONES[state]}>{t(`tests.state.${state}`)}</Badge>
              <span className="grow">{say(said)}</span>
            </li>
          ))}
        </ul>
      </Scrollable>
    </Dialog>
  )
}

async function check(): Promise<void> {
  const checks = await call('tests.selftest', {})
  openDialog(() => <SelfChecks checks={checks} />)
}

async function installHook(): Promise<void> {
  const path = await request('chooseFolder', { title: t('tests.hookFolder') })
  if (path) await previewChange('lint.installHook', { path }, { submitLabel: t('tests.install') })
}

export function SetUp() {
  return (
    <Section title={t('tests.setUp')} hint={t('tests.setUpHint')}>
      <div className="box divided">
        <Setting title={t('tests.selftest')} hint={t('tests.selftestHint')}>
          <Button look="quiet" onClick={() => showScreen('settings')}>
            {t('action.settings')}
          </Button>
          <Button onClick={check}>{t('tests.check')}</Button>
        </Setting>
        <Setting title={t('tests.tester')} hint={t('tests.testerHint')}>
          <PreviewButton label={t('common.add')} command="tests.addTester" input={{}} />
        </Setting>
        <Setting title={t('tests.hook')} hint={t('tests.hookHint')}>
          <Button onClick={installHook}>{t('tests.install')}…</Button>
        </Setting>
      </div>
    </Section>
  )
}
