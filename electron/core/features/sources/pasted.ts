// Every part of what was pasted is followed, or refused by name.
import { Refusal } from '#shared/errors.ts'
import { message, type Message } from '#shared/messages.ts'
import { withoutCredentials } from '#core/foundation/secrets/urls.ts'

/** What a person copied from a browser or a README, as a source that `addressOf` reads and the skills it names. */
export interface Pasted {
  source: string
  skills?: string[]
  /** The tools that a command installs to for every project. */
  tools?: string[]
  notices?: Message[]
  /** The option by which a command asks for a list, and no more. */
  onlyLists?: string
}

const SKILLS_COMMAND =
  /^(?:(?:npx|bunx|pnpx|(?:pnpm|yarn) dlx)(?: +-y| +--yes)? +)?(?:skills(?:@\S+)? +(?:add|a|install|i)|add-skill(?:@\S+)?) +(.+)$/s
const NPM_COMMAND = /^(?:npm|pnpm|yarn|bun) +(?:install|i|add) +(.+)$/s
const MARKETPLACE_COMMAND = /^(?:\/|claude +)plugin +marketplace +add +(.+)$/s
/** They ask for what happens anyway. */
const PLAIN_OPTIONS = /^(?:-[yD]|--(?:yes|all|full-depth|json|save-dev|dev))$/
const AGENT_OPTION = /^(?:-a|--agent)$/
const PLACE_OPTIONS = /^(?:-[gay]{1,3}|--(?:global|agent|subagent|copy))$/

const SKILLS_SH = /^(?:https?:\/\/)?(?:www\.)?skills\.sh(?:\/([^#]*))?(?:#.*)?$/i
/** Its own pages, which are not an owner's. */
const SKILLS_SH_PAGES = /^(?:docs|api|topics?|agents?|trending|hot|official|audits|search)$/i
/** Each leaves the source in `$1$3`. In `#pkg@1.0`, all of it is a tag. */
const NAMES_A_SKILL = [
  /^((?:github:|https:\/\/git(?:hub|lab)\.com\/)?[\w-]+(?:\/[\w.-]+)+?)(?<!\/(?:tree|blob)\/.*)@([^/#:]+)(#.+)?$/,
  /^((?!npm:)[^#]+#[^@]*)@(?!v?\d)([^/#:]+)()$/,
  /^(https?:[^#]+\/\.well-known\/(?:agent-)?skills)\/(?!index\.json)([^/#]+)(?:\/|\/skill\.md)?()$/i,
]

/** They say how a page is shown, or where its reader came from. */
const DISPLAY_PARAMETERS = /^(?:tab|plain|raw|inline|ref_type|token|_a|activeTab|utm_\w+|fbclid|gclid)$/

const GITHUB = String.raw`^https://github\.com/([^/]+/[^/#]+)`
const FULL_REF = '(?:refs/(?:heads|tags)/)?'
/** Applied in order, each to the result of the one before. */
const SPELLINGS: [RegExp, string][] = [
  [/^(?:https?:\/\/)?(?:www\.)?github\.com\//i, 'https://github.com/'],
  [/^(?:gitlab\.com|bitbucket\.org|codeberg\.org|gitee\.com|raw\.githubusercontent\.com)\//i, 'https://$&'],
  [/^gitlab:(?=[^/]+\/)/, 'https://gitlab.com/'],
  [/^git\+(?=(?:https?|ssh|file):)/, ''],
  // Here `#` names a place on the page, not a ref.
  [/^(https?:[^#]+)#readme$/, '$1'],
  [/^(?:https?:\/\/)?(?:www\.)?npmjs\.com\/package\/((?:@[^/]+\/)?[^/#]+)\/v\/([^/#]+)\/?$/i, 'npm:$1@$2'],
  [/^(?:https?:\/\/)?(?:www\.)?npmjs\.com\/package\/(.+?)\/?$/i, 'npm:$1'],
  [/^@[\w.-]+\/[^/]+$/, 'npm:$&'],
  [/^https:\/\/raw\.githubusercontent\.com\/([^/]+\/[^/]+)\/(.+)$/, 'https://github.com/$1/tree/$2'],
  [new RegExp(String.raw`${GITHUB}/pull/\d+/commits/(\w+)$`), 'https://github.com/$1/tree/$2'],
  [
    new RegExp(String.raw`${GITHUB}/pull/(\d+)(?:/files|/commits)?/?(?:#.*)?$`),
    'https://github.com/$1#refs/pull/$2/head',
  ],
  [new RegExp(`${GITHUB}/(?:raw|blame|commits)/`), 'https://github.com/$1/blob/'],
  [/^(https?:.+?)\/-\/(?:raw|blame|commits?|tags|releases)\/(?=.)/, '$1/-/blob/'],
  [/^(https?:.+?)\/-\/archive\/(.+)\/[^/#]+\.(?:zip|tar\.gz)(?=#|$)/, '$1#$2'],
  [/^(https?:\/\/[^/]+\/[^/]+\/[^/]+)\/raw\/(branch|tag|commit)\//, '$1/src/$2/'],
  [
    /^(https?:\/\/[^/]+\/[^/]+\/[^/]+)\/(?:releases\/tag|commits?(?=\/[\da-f]{7,}\b))\/([^#]+).*$/,
    '$1/tree/$2',
  ],
  [
    new RegExp(String.raw`${GITHUB}/archive/${FULL_REF}(.+)\.(?:zip|tar\.gz)$`),
    'https://github.com/$1/tree/$2',
  ],
  [new RegExp(`${GITHUB}/(?:tree|blob)/${FULL_REF}`), 'https://github.com/$1/tree/'],
  // A folder right after the repository's name, which is not a real GitHub page.
  [new RegExp(`${GITHUB}/(?!(?:-/)?(?:tree|blob|releases)(?:/|$))([^#].*)$`), 'github:$1/$2'],
]

/** The query is left out of what is shown, as it may hold a token. */
export const notFollowed = (part: string, source: string): Refusal =>
  new Refusal('error.partNotFollowed', {
    part: withoutCredentials(part),
    source: source
      .split(' ')
      .map((word) => withoutCredentials(word).replace(/\?.*/s, ''))
      .join(' '),
  })

export function decoded(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

function fromSkillsSh(source: string, path: string): Pasted {
  const [first = '', second, skill, ...more] = path.split('/').filter(Boolean).map(decoded)
  if (!second || more.length > 0 || SKILLS_SH_PAGES.test(first) || !/^[\w.:-]+$/.test(second))
    throw notFollowed(`/${more.length > 0 ? more.join('/') : path}`, source)
  // A pack is published as a site of its own.
  const places: Record<string, string> = { site: `https://${second}`, p: `https://skills.sh/p/${second}` }
  return {
    source: Object.hasOwn(places, first) ? String(places[first]) : `github:${first}/${second}`,
    ...(skill && { skills: [skill] }),
  }
}

/** Takes the query out of an address. `pin` is what it says of a ref and a folder, as a fragment. */
function readQuery(text: string): { plain: string; pin: string; skills: string[] } {
  const [, page, query, fragment = ''] = /^([^?#]+)\?([^#]*)(#.*)?$/s.exec(text) ?? []
  if (!page) return { plain: text, pin: '', skills: [] }
  const parameters = new URLSearchParams(query)
  let [ref, folder] = ['', '']
  for (const [key, value] of parameters) {
    // Azure marks a branch, tag or commit with two letters.
    if (key === 'version' && /^G[BTC]./.test(value)) ref = value.slice(2)
    else if (key === 'ref' || key === 'at') ref = value
    else if (key === 'path') folder = value
    else if (key !== 'skill' && !DISPLAY_PARAMETERS.test(key)) throw notFollowed(`?${key}`, text)
  }
  return {
    // With a tab, `#` is a heading in it.
    plain: parameters.has('tab') ? page : page + fragment,
    pin: ref || folder ? `#${ref}${folder && `:${folder}`}` : '',
    skills: parameters.getAll('skill'),
  }
}

function fromAddress(text: string): Pasted {
  const { plain, pin, skills } = readQuery(text)
  const directory = SKILLS_SH.exec(plain)
  const listed = directory ? fromSkillsSh(text, directory[1] ?? '') : undefined
  let source = listed?.source ?? SPELLINGS.reduce((each, [from, to]) => each.replace(from, to), plain)
  skills.push(...(listed?.skills ?? []))
  for (const pattern of NAMES_A_SKILL) {
    const [, start, skill, end = ''] = pattern.exec(source) ?? []
    if (!start || !skill) continue
    skills.push(decoded(skill))
    source = start + end
  }
  if (pin && !source.includes('#') && !/\/(?:tree|blob|src)\//.test(source)) source += pin
  else if (pin.startsWith('#:') && /#[^:]+$/.test(source)) source += pin.slice(1)
  // Bitbucket gives the commit in the path, and the branch that it was on in the query.
  else if (pin && !/bitbucket\.org\/.+\/src\//.test(source)) throw notFollowed(pin.replace(/^#:?/, ''), text)
  return { source, ...(skills.length > 0 && { skills }) }
}

type IsTool = (id: string) => boolean

/** Without `-g` a command means the folder that it is run in, which the app does not have. */
function fromPlaces(places: string[], isTool: IsTool): Pick<Pasted, 'tools' | 'notices'> {
  const isGlobal = (word: string): boolean => /^(?:-[ay]*g[ay]*|--global)$/.test(word)
  const optionOf = (index: number): string =>
    places.slice(0, index + 1).findLast((word) => word.startsWith('-')) ?? ''
  const agents = places.filter((word, index) => AGENT_OPTION.test(optionOf(index)) && isTool(word))
  const tools = places.some(isGlobal) ? agents : []
  const left =
    tools.length > 0
      ? places.filter((word) => !isGlobal(word) && !AGENT_OPTION.test(word) && !tools.includes(word))
      : places
  return {
    ...(tools.length > 0 && { tools }),
    ...(left.length > 0 && { notices: [message('notice.placeNotFollowed', { options: left.join(' ') })] }),
  }
}

/** The arguments of an install command. `prefix` says what kind of source it takes. */
function fromCommand(line: string, isTool: IsTool, prefix = ''): Pasted {
  const words = [...line.replace(/\s#\s.*/, '').matchAll(/(?:"[^"]*"|'[^']*'|\S)+/g)]
    .map(([word]) => word.replaceAll(/"([^"]*)"|'([^']*)'/g, '$1$2'))
    .flatMap((word) => word.split(/(?<=^--[a-z]+)=/))
  const [sources, skills, places]: [string[], string[], string[]] = [[], [], []]
  let onlyLists: string | undefined
  let list = sources
  for (const word of words) {
    if (/^(?:&&|\|\|?|;)$/.test(word)) throw notFollowed(word, line)
    if (!word.startsWith('-')) list.push(word)
    else if (word === '--skill' || word === '-s') list = skills
    else {
      if (word === '--list' || word === '-l') onlyLists = word
      else if (PLAIN_OPTIONS.test(word)) list = sources
      else if (PLACE_OPTIONS.test(word)) places.push(word)
      else throw notFollowed(word, line)
      list = /^(?:-a|--(?:sub)?agent)$/.test(word) ? places : sources
    }
  }
  const [source, second] = sources
  if (!source || second) throw notFollowed(second ?? line, line)
  const pasted = fromAddress(prefix + source)
  const named = [...(pasted.skills ?? []), ...(skills.includes('*') ? [] : skills)]
  return {
    source: pasted.source,
    ...(named.length > 0 && { skills: named }),
    ...fromPlaces(places, isTool),
    ...(onlyLists && { onlyLists }),
  }
}

export function readPasted(typed: string, isTool: IsTool = () => false): Pasted {
  const text = typed
    .trim()
    .replace(/^[`<](.+)[`>]$/s, '$1')
    .replace(/^\$ +/, '')
    .replaceAll(/\s\\\s/g, ' ')
  const [, command] = SKILLS_COMMAND.exec(text) ?? MARKETPLACE_COMMAND.exec(text) ?? []
  const [, packages] = NPM_COMMAND.exec(text) ?? []
  if (packages) return fromCommand(packages, isTool, 'npm:')
  return command ? fromCommand(command, isTool) : fromAddress(text)
}
