import { Button } from '../components/Button.tsx'
import { showSkillTab, type Place } from '../data/navigation.ts'

/** Opens one of the open skill's files at a line. */
export function LineLink({ path, line }: Place) {
  const tab = /^skill\.md$/i.test(path) ? 'method' : 'files'
  return (
    <Button look="link" className="shrinks" onClick={() => showSkillTab(tab, { path, line })}>
      <span className="clip">{`${path}:${line}`}</span>
    </Button>
  )
}
