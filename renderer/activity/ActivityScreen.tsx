import { useState } from 'react'
import { ScreenHeader } from '../components/layout.tsx'
import { Tabs } from '../components/Tabs.tsx'
import { ACTIVITY_TABS } from '../data/navigation.ts'
import { t } from '../text/language.ts'
import { Log } from './Log.tsx'
import { Trash } from './Trash.tsx'

export function ActivityScreen() {
  const [tab, setTab] = useState<(typeof ACTIVITY_TABS)[number]>('log')
  return (
    <>
      <ScreenHeader title={t('action.activity')} hint={t('activity.hint')} />
      <Tabs
        tabs={ACTIVITY_TABS.map((value) => ({ value, label: t(`tab.${value}`) }))}
        value={tab}
        onChange={setTab}
      >
        {tab === 'log' ? <Log /> : <Trash />}
      </Tabs>
    </>
  )
}
