import type { Match } from './match.ts'
import { isDistinctive, isExample, isPlaceholder } from './placeholders.ts'

const followedByWord = (before: RegExp, after = ''): RegExp =>
  new RegExp(String.raw`${before.source}["']?([^\s"'\x60\\]{3,2000})${after}`, 'dg')

/** Each captures a password, which may be any word. */
const PASSWORDS = [
  /:\/\/[^\s/:@"'`]{0,100}:([^\s/"'`]{1,200})@(?=[\w[${<])/dg,
  followedByWord(/\b(?:mysql\w{0,9} .{0,200}?(?<= )-p|sshpass -p ?)/),
  followedByWord(/\bredis-cli .{0,200}?(?<= )-a /),
  followedByWord(/\bdocker login .{0,200}?(?<= )-p /),
  followedByWord(/\bcurl (?:.|\\\r?\n){0,300}?(?<=\s)(?:-u|--user) ["']?[\w.@-]{1,100}:/),
  followedByWord(/\becho (?:-n )?/, String.raw`["']? ?\| ?(?:sudo -S|.{0,200}?--password-stdin)`),
  /\b(?:IDENTIFIED BY|ConvertTo-SecureString) ["']([^"'\n]{3,200})["']/dgi,
  /(?:auth=|BasicAuth|\.login)\(["'][^"'\n]{1,100}["'], ?["']([^"'\n]{3,200})["']\)/dg,
  // An address of Go's MySQL driver.
  /\w:([^\s:"'`]{3,200})@(?:tcp|unix)\(/dg,
]
/** Each captures a token, which is never a plain word. */
const TOKENS = [
  /\b(?:Bearer|Authorization["']?: ["']?(?:Basic|Token|ApiKey|Bot)) ([\w+/=.~-]{5,4000}(?:[\w=]|\.\.\.))/dgi,
  // A cookie as a browser saves it.
  /"value": ?"([^"\n]{8,4000})",\s{0,40}"domain":/dg,
]
const THIS_MACHINE = /^@(?:localhost|127\.|\[::1\])/

/** Passwords in URLs, in headers and on the command lines of programs. */
export function passedIn(text: string): Match[] {
  return [...PASSWORDS, ...TOKENS].flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap(({ 1: value = '', indices }) => {
      const [start = 0, end = 0] = indices?.[1] ?? []
      if (isPlaceholder(value) || (TOKENS.includes(pattern) && !isDistinctive(value))) return []
      const isLocalWord = THIS_MACHINE.test(text.slice(end, end + 10)) && !isDistinctive(value)
      return { start, value, sure: !isExample(value) && !isLocalWord }
    }),
  )
}

/** The cells under a heading such as `password`, in a file of comma- or tab-separated values. */
export function columnsIn(text: string, path: string): Match[] {
  if (!/\.[ct]sv$/i.test(path)) return []
  const cells = text.matchAll(/(?:"((?:[^"]|""){0,4000})"|([^,;\t\r\n]*))([,;\t]|\r?\n|\r|$)/dg)
  const found: Match[] = []
  const secretColumns = new Set<number>()
  let [column, isHeading] = [0, true]
  for (const { 1: quoted, 2: bare, 3: after = '', indices } of cells) {
    const value = quoted ?? bare ?? ''
    if (isHeading && /(?:password|secret|(?:api|access)[ _-]?(?:key|token))$/i.test(value.trim()))
      secretColumns.add(column)
    else if (!isHeading && secretColumns.has(column) && value.length >= 4 && !isPlaceholder(value))
      found.push({ start: (indices?.[1] ?? indices?.[2])?.[0] ?? 0, value, sure: !isExample(value) })
    if (/[,;\t]/.test(after)) column++
    else if (secretColumns.size === 0) break
    else [column, isHeading] = [0, false]
  }
  return found
}
