import { useId, type ReactNode } from 'react'

interface TextProps {
  label: string
  value: string
  onChange: (value: string) => void
  hint?: string
  placeholder?: string
  multiline?: boolean
  suggestions?: string[]
  /** Stands beside the input. */
  action?: ReactNode
}

export function Suggestions({ id, values }: { id: string; values: string[] }) {
  return (
    <datalist id={id}>
      {values.map((value) => (
        <option key={value}>{value}</option>
      ))}
    </datalist>
  )
}

export function TextField({ label, onChange, hint, multiline, suggestions, action, ...rest }: TextProps) {
  const id = useId()
  const Control = multiline ? 'textarea' : 'input'
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="row">
        <Control
          id={id}
          className="grow"
          list={suggestions && `${id}-list`}
          aria-describedby={hint && `${id}-hint`}
          onChange={(event) => onChange(event.target.value)}
          {...rest}
        />
        {action}
      </div>
      {suggestions && <Suggestions id={`${id}-list`} values={suggestions} />}
      {hint && (
        <p id={`${id}-hint`} className="hint">
          {hint}
        </p>
      )}
    </div>
  )
}

interface CheckboxProps {
  label: ReactNode
  hint?: string
  checked: boolean
  disabled?: boolean
  onChange: (checked: boolean) => void
}

export function Checkbox({ label, hint, onChange, ...rest }: CheckboxProps) {
  return (
    <label className="check">
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...rest} />
      <span className="grow">
        {label}
        {hint && <span className="hint">{hint}</span>}
      </span>
    </label>
  )
}

interface ChoiceProps<Value> {
  label: string
  value: Value
  options: { value: Value; label: string; hint?: string }[]
  onChange: (value: Value) => void
}

/** A few exclusive options, side by side. */
export function Choice<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>) {
  const name = useId()
  const hint = options.find((option) => option.value === value)?.hint
  return (
    <fieldset className="field">
      <legend>{label}</legend>
      <div className="segments">
        {options.map((option) => (
          <label key={option.value}>
            <input
              type="radio"
              name={name}
              checked={option.value === value}
              onChange={() => onChange(option.value)}
            />
            {option.label}
          </label>
        ))}
      </div>
      {hint && <p className="hint">{hint}</p>}
    </fieldset>
  )
}

export function Select<Value extends string>({
  label,
  value,
  options,
  onChange,
  className,
}: ChoiceProps<Value> & { className?: string }) {
  return (
    <select
      aria-label={label}
      className={className}
      value={value}
      onChange={(event) => onChange(event.target.value as Value)}
    >
      {options.map((option) => (
        <option key={option.value} value={option.value}>
          {option.label}
        </option>
      ))}
    </select>
  )
}

/** `items` with `item` in or out of it. */
export const toggled = <Item,>(items: readonly Item[], item: Item, on: boolean): Item[] => [
  ...items.filter((other) => other !== item),
  ...(on ? [item] : []),
]
