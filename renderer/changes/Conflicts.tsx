import { RESOLUTIONS, type Conflict, type Resolution } from '#shared/model/plan.ts'
import { Button } from '../components/Button.tsx'
import { Select } from '../components/fields.tsx'
import { Section } from '../components/layout.tsx'
import { PagedBox } from '../components/Paged.tsx'
import { showMenu } from '../components/menu.ts'
import { say, t } from '../text/language.ts'

type Chosen = Record<string, Resolution>

export function Conflicts({
  conflicts,
  chosen,
  onChoose,
}: {
  conflicts: Conflict[]
  chosen: Chosen
  onChoose: (chosen: Chosen) => void
}) {
  const resolveAll = (resolution: Resolution) => {
    const able = conflicts.filter(({ resolutions }) => resolutions.includes(resolution))
    onChoose({ ...chosen, ...Object.fromEntries(able.map(({ path }) => [path, resolution])) })
  }
  const forAll = RESOLUTIONS.map((resolution) => ({
    label: t(`resolution.${resolution}`),
    run: () => resolveAll(resolution),
  }))
  return (
    <Section
      title={t('conflict.title', { count: conflicts.length })}
      hint={t('conflict.hint')}
      actions={
        conflicts.length > 1 && (
          <Button onClick={(event) => showMenu(event, forAll)}>{t('conflict.all')}</Button>
        )
      }
    >
      <PagedBox items={conflicts} size={50}>
        {({ path, skill, said, resolutions }) => {
          const { [path]: current, ...others } = chosen
          return (
            <div key={path} className="row">
              <span className="grow">{say(said)}</span>
              <Select<Resolution | ''>
                label={t('conflict.choice', { skill })}
                value={current ?? ''}
                options={[
                  { value: '', label: t('conflict.choose') },
                  ...resolutions.map((value) => ({ value, label: t(`resolution.${value}`) })),
                ]}
                onChange={(value) => onChoose(value ? { ...others, [path]: value } : others)}
              />
            </div>
          )
        }}
      </PagedBox>
    </Section>
  )
}
