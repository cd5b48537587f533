import type { ChangeName, CommandInput } from '#shared/commands/index.ts'
import { Button } from '../components/Button.tsx'
import { previewChange, type PreviewOptions } from './change.tsx'

interface Props<Name extends ChangeName> extends Omit<PreviewOptions, 'submitLabel'> {
  /** Also names the button that applies the plan. */
  label: string
  command: Name
  input: CommandInput<Name>
  look?: 'primary'
}

/** Opens the plan of a change. */
export function PreviewButton<Name extends ChangeName>({
  label,
  command,
  input,
  look,
  ...options
}: Props<Name>) {
  return (
    <Button look={look} onClick={() => previewChange(command, input, { ...options, submitLabel: label })}>
      {label}…
    </Button>
  )
}
