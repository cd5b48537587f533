import { Button } from './Button.tsx'

interface Props {
  on: boolean
  label: string
  disabled?: boolean
  onClick: () => unknown
}

export function Switch({ on, label, ...rest }: Props) {
  return <Button className="switch" role="switch" aria-checked={on} aria-label={label} {...rest} />
}
