import { fold } from '#shared/fold.ts'
import { parseJson } from '#shared/json.ts'
import type { Manifest, ManifestInput, Values } from '#shared/model/runnable.ts'

const QUOTED = /^(?:"([^"]*)"|'([^']*)'|`([^`]*)`|“([^”]*)”|「([^」]*)」)$/

/** What cannot be read as its type stays text, which the input check then refuses by name. */
function valueOf({ type, enum: allowed = [] }: ManifestInput, text: string): unknown {
  const plain = text.normalize('NFKC')
  switch (type) {
    case 'string': {
      const [only, ...others] = allowed.filter((each) => fold(String(each)) === fold(plain))
      return only !== undefined && others.length === 0 ? only : text
    }
    case 'integer':
      return /^[+-]?\d+$/.test(plain) && Number.isSafeInteger(Number(plain)) ? Number(plain) : text
    case 'number':
      return /^[+-]?(?:\d+(?:\.\d+)?|\.\d+)$/.test(plain) ? Number(plain) : text
    case 'boolean':
      if (/^(?:true|yes|on|是|开)$/i.test(plain)) return true
      return /^(?:false|no|off|否|关)$/i.test(plain) ? false : text
    case 'array':
      return text.startsWith('[')
        ? (parseJson(text) ?? text)
        : text.split(/[,，、]/).map((item) => item.trim())
    default:
      return parseJson(text) ?? text
  }
}

/** A pattern's named groups, as the inputs of the same names. */
export function inputFrom(
  { inputs, open_inputs }: Manifest,
  groups: Record<string, string | undefined> = {},
): Values {
  const undeclared = Object.keys(open_inputs ? groups : {}).map((name): ManifestInput => ({
    name,
    type: 'string',
    required: false,
  }))
  return Object.fromEntries(
    [...undeclared, ...inputs].flatMap((input) => {
      const text = groups[input.name]?.trim()
      if (!text) return []
      return [[input.name, valueOf(input, QUOTED.test(text) ? text.slice(1, -1) : text)]]
    }),
  )
}
