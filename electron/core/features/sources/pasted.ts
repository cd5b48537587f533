/** What a person copied from a browser or a README, as a source that `addressOf` reads and the skills it names. */
export interface Pasted {
  source: string
  skills?: string[]
}

const INSTALL_COMMAND = /^(?:\$ +)?(?:npx|bunx|pnpm dlx)(?: +-y| +--yes)? +skills(?:@\S+)? +add +(.+)$/
const SKILLS_SH_PAGE =
  /^(?:https?:\/\/)?(?:www\.)?skills\.sh\/([\w-]+\/[\w.-]+)(?:\/([^/?#]+))?\/?(?:[?#].*)?$/i
const NAMES_A_SKILL = /^((?:github:)?[\w-]+\/[\w.-]+)@([^/#:]+)(#.+)?$/

const GITHUB = String.raw`^https://github\.com/([^/]+/[^/]+)`
/** Applied in order, each to the result of the one before. */
const SPELLINGS: [RegExp, string][] = [
  [/^(?:https?:\/\/)?(?:www\.)?github\.com\//i, 'https://github.com/'],
  [/^(?:gitlab\.com|bitbucket\.org|codeberg\.org|gitee\.com|raw\.githubusercontent\.com)\//i, 'https://$&'],
  // Here `#` names a place on the page, not a ref.
  [/^(https?:[^?#]+)(?:\?.*|#readme)$/, '$1'],
  [
    /^https:\/\/raw\.githubusercontent\.com\/([^/]+\/[^/]+)\/(?:refs\/(?:heads|tags)\/)?(.+)$/,
    'https://github.com/$1/tree/$2',
  ],
  [new RegExp(`${GITHUB}/(?:releases/tag|commit)/([^#]+).*$`), 'https://github.com/$1/tree/$2'],
  [
    new RegExp(String.raw`${GITHUB}/archive/(?:refs/(?:heads|tags)/)?(.+)\.(?:zip|tar\.gz)$`),
    'https://github.com/$1/tree/$2',
  ],
  // A folder right after the repository's name, which is not a real GitHub page.
  [new RegExp(`${GITHUB}/(?!(?:-/)?(?:tree|blob)/)([^#].*)$`), 'github:$1/$2'],
]

/** The arguments of the `skills` command's `add`. Its other options are about where to install, and are dropped. */
function fromCommand(line: string): Pasted {
  const words = [...line.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, a, b]) => a ?? b ?? word)
  const sources: string[] = []
  const skills: string[] = []
  let list: string[] = sources
  for (const word of words.flatMap((each) => each.split(/(?<=^--skill)=/))) {
    if (!word.startsWith('-')) list.push(word)
    else if (word === '--skill' || word === '-s') list = skills
    else list = word === '--agent' || word === '-a' ? [] : sources
  }
  const pasted = readPasted(sources[0] ?? line)
  return skills.length > 0 && !skills.includes('*') ? { ...pasted, skills } : pasted
}

export function readPasted(text: string): Pasted {
  const command = INSTALL_COMMAND.exec(text)?.[1]
  if (command) return fromCommand(command)
  const [, repository, skill, pin = ''] = SKILLS_SH_PAGE.exec(text) ?? NAMES_A_SKILL.exec(text) ?? []
  if (repository) return { source: repository + pin, ...(skill && { skills: [skill] }) }
  return { source: SPELLINGS.reduce((source, [from, to]) => source.replace(from, to), text) }
}
