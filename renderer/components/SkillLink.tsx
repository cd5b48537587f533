import { showSkill } from '../data/navigation.ts'
import { Button } from './Button.tsx'

interface Props {
  id: string
  name?: string
  onOpen?: (id: string) => void
}

const openSkill = (id: string) => showSkill(id, 'overview')

export function SkillLink({ id, name = id, onOpen = openSkill }: Props) {
  return (
    <Button look="link" className="plain shrinks" onClick={() => onOpen(id)}>
      <span className="clip">{name}</span>
    </Button>
  )
}
