import { showSkill } from '../data/navigation.ts'
import { Button } from './Button.tsx'

export function SkillLink({ id, name = id }: { id: string; name?: string }) {
  return (
    <Button look="link" className="plain shrinks" onClick={() => showSkill(id, 'overview')}>
      <span className="clip">{name}</span>
    </Button>
  )
}
