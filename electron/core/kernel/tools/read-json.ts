import { parse } from 'jsonc-parser'
import { textIfAny } from '#core/foundation/disk/text.ts'
import { fields, type Fields } from '#core/foundation/transcripts/json.ts'

/** Another program's file: one that is absent or damaged has nothing to tell. */
export const readJson = (file: string): Fields => fields(parse(textIfAny(file) ?? ''))
