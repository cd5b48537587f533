import { isSecretFile } from '../disk/tree.ts'
import { secretLineIn } from './hide.ts'

/** `prod.env`, `.env-local` and direnv's `.envrc`. Unlike `.env`, they are often harmless and meant to be shared. */
const VARIABLES_FILE = /\.env(?:rc(?:\.\w+)?|[-_]\w+)?$/i
const SAMPLE_FILE = /(?:example|sample|template)[^/]*$/i
const SECRET_VARIABLE =
  /^\s*(?:export\s+)?\w*(?:pass(?:word|wd)?|pwd|secret|token|_key)\s*=\s*["']?(?![$<{/~`#]|your|example|changeme|xxx)[^\s"']{4}/i

/** The first line that looks like a secret. In a file of variables, the name gives away even a plain password. */
export function secretLineInFile(path: string, text: string): number | undefined {
  const holdsVariables = VARIABLES_FILE.test(path) && !SAMPLE_FILE.test(path)
  const index = holdsVariables ? text.split('\n').findIndex((line) => SECRET_VARIABLE.test(line)) : -1
  return index < 0 ? secretLineIn(text) : index + 1
}

/** A file that is secret as a whole, such as `.env` or a key store. Nothing of it may be shown to a model. */
export const isCredentialFile = (path: string): boolean => isSecretFile(path)
