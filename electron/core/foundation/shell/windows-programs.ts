import { posix } from 'node:path'

/** By the POSIX program that does the same. */
const NAMES = {
  cat: 'get-content gc type',
  tee: 'set-content add-content clear-content out-file tee-object new-item sc ac ni',
  curl: 'invoke-webrequest iwr',
  rm: 'remove-item ri del erase rd rmdir',
  mv: 'move-item mi move',
  rename: 'rename-item rni ren',
  cp: 'copy-item cpi copy',
  rsync: 'xcopy robocopy',
  find: 'get-childitem gci dir',
  sort: 'sort-object select-object',
  cd: 'set-location sl chdir',
  pushd: 'push-location',
  popd: 'pop-location',
  eval: 'cmd powershell pwsh',
}
const POSIX_NAME = new Map(
  Object.entries(NAMES).flatMap(([program, names]) => names.split(' ').map((name) => [name, program])),
)
export const posixNameOf = (program: string): string | undefined =>
  POSIX_NAME.get(program.toLowerCase().replace(/^.*[/\\]|\.exe$/g, ''))

const TAKES_VALUE =
  /^-(?:(?:literal|file)?(path)|destination|(?:new)?name|outfile|value|encoding|(?:item)?type|filter|include|exclude|inputobject|totalcount|head|tail|erroraction|ea)$/
const SWITCH = /^(?:-|\/(?:-?[a-z]|mir)(?::.*)?$)/i

/** Tells the named parameters of a cmdlet from its operands, and drops switches such as `-Force` and `/s`. */
function parametersOf(args: string[]) {
  const named: Record<string, string | undefined> = {}
  const operands: string[] = []
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? ''
    const [name, path] = TAKES_VALUE.exec(arg.toLowerCase()) ?? []
    if (path) operands.unshift(args[++index] ?? '')
    else if (name) named[name.slice(1)] = args[++index]
    else if (!SWITCH.test(arg)) operands.push(arg)
  }
  return { named, operands }
}

/** A command of PowerShell or cmd, as the POSIX command that touches the same files. Any other stays as it is. */
export function asPosixCommand(
  words: string[],
  isPiped: boolean,
  translate: (script: string) => string,
): string[] {
  const [typed = '', ...args] = words
  const program = posixNameOf(typed)
  if (!program) return words
  if (program === 'eval') {
    const start = args.findIndex((arg) => /^(?:\/\/?c|-c|-command)$/i.test(arg)) + 1
    if (start === 0) return words
    const [script = '', ...more] = args.slice(start)
    return more.length === 0
      ? ['eval', translate(script)]
      : asPosixCommand([script, ...more], false, translate)
  }
  const { named, operands } = parametersOf(args)
  const [first = '.', second = ''] = operands
  switch (program) {
    case 'tee':
      return ['tee', named.name ? `${first}/${named.name}` : first]
    case 'curl':
      return ['curl', '-o', named.outfile ?? '-']
    case 'rename':
      return ['mv', first, posix.join(first, '..', named.newname ?? second)]
    case 'rsync':
      // These copy what is in the folder. Further operands name the only files to copy.
      return ['cp', '-T', posix.join(first, operands[2] ?? ''), second]
    case 'find':
      return ['find', first, '-name', named.filter ?? named.include ?? (second || '*')]
    case 'rm':
      return isPiped && operands.length === 0 ? ['xargs', 'rm'] : ['rm', ...operands]
    default:
      return [program, ...operands, ...(named.destination ? [named.destination] : [])]
  }
}
