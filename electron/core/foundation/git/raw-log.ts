interface FileChange {
  path: string
  /** Git's id and mode of the file after the change. */
  id: string
  mode: string
}

export interface LoggedCommit {
  tree: string
  committedAt: number
  changes: FileChange[]
}

/** Git's arguments for a log that `commitsIn` can read, whatever the user's settings. */
export const RAW_LOG = [
  '--literal-pathspecs',
  '-c',
  'log.follow=false',
  'log',
  '--format=%x00%x00%T %ct',
  '--raw',
  '-m',
  '-z',
  '--root',
  '--no-abbrev',
  '--no-renames',
  '--no-show-signature',
]

export function commitsIn(log: string): LoggedCommit[] {
  const commits: LoggedCommit[] = []
  const parts = /\0\0(\w{40,}) (\d*)|:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)/g
  for (const [, tree, seconds, mode = '', id = '', path = ''] of log.matchAll(parts))
    if (tree) commits.push({ tree, committedAt: Number(seconds) * 1000, changes: [] })
    else commits.at(-1)?.changes.push({ mode, id, path })
  return commits
}
