import { join } from 'node:path'
import type { ParsedInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { message } from '#shared/messages.ts'
import { entryAt, existingRealPath, isInside, realPath } from '#core/foundation/disk/locate.ts'
import { expandPath } from '#core/foundation/disk/paths.ts'
import { decodeText } from '#core/foundation/disk/text.ts'
import { hooksFolderOf } from '#core/foundation/git/local.ts'
import type { Draft } from '#core/kernel/journal/draft.ts'
import { repositoryAround } from '../../foundation/git/worktrees.ts'

// Git runs hooks with sh on every system.
const quoted = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`

const hookText = (node: string, cli: string, flags: string): string => `#!/bin/sh
# Lints the skills that a commit touches. Written by: skills-manager lint --install-hook
node=${node}
cli=${cli}
if [ -x "$node" ] && [ -f "$cli" ]; then
  set -- env ELECTRON_RUN_AS_NODE=1 "$node" "$cli"
elif command -v skills-manager >/dev/null; then
  set -- skills-manager
else
  echo 'skills-manager is not installed, so no skill was linted.' >&2
  exit 0
fi
# What is staged is linted, in a copy. It has the repository's name, since that may be a skill's.
temp=$(mktemp -d) && temp=$(cd "$temp" && pwd -P) || exit
trap 'rm -rf "$temp"' EXIT
trap 'exit 130' HUP INT TERM
export copy="$temp/staged/\${PWD##*/}" GIT_LFS_SKIP_SMUDGE=1
mkdir -p "$copy" || exit
git ls-files -z -- ':(icase,glob)**/skill.md' | git checkout-index -q -z --stdin --prefix="$copy/"
# A deleted file can break a link too, so each path stands for the nearest skill that is still there.
git diff --cached --name-only --no-renames -z | xargs -0 sh -c '
  for path; do
    path=./$path
    while [ "$path" != . ]; do
      path=\${path%/*}
      for entry in "$copy/$path"/[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]; do
        if [ -f "$entry" ]; then printf "%s\\0" "$entry"; continue 3; fi
      done
    done
  done' sh >"$temp/skills"
[ -s "$temp/skills" ] || exit 0
# A link may lead anywhere in the repository, or into a submodule.
git checkout-index --all --force --prefix="$copy/" || exit
git submodule --quiet foreach 'rmdir "$copy/$sm_path" && ln -s "$PWD" "$copy/$sm_path" || :'
xargs -0 "$@" lint${flags} <"$temp/skills" >"$temp/findings"
status=$?
while IFS= read -r line; do printf '%s\\n' "\${line#"$copy/"}"; done <"$temp/findings"
[ "$status" = 0 ] || echo 'These are the staged files. Mend them, then git add them again.' >&2
exit "$status"
`

/** Ours only while nobody has edited it. The programs that it names may have moved since. */
function isOurs(text: string): boolean {
  const bare = text.replace(/^node='.*'\ncli='.*'$/m, 'node=\ncli=')
  return ['', ' --strict'].some((flags) => bare === hookText('', '', flags))
}

export function planInstallHook(draft: Draft, input: ParsedInput<'lint.installHook'>): void {
  const { ctx } = draft
  const folder = existingRealPath(expandPath(ctx.paths.home, input.path))
  if (!folder) throw new Refusal('error.noSuchPath', { path: input.path })
  const repository = repositoryAround(folder)
  const hooks = repository && hooksFolderOf(ctx.env, repository)
  if (!repository || !hooks) throw new Refusal('error.lintNoRepository', { path: folder })

  const path = join(realPath(hooks.path), 'pre-commit')
  const entry = entryAt(path)
  const current = entry?.isFile() && draft.read(path)
  if (entry && !(current && isOurs(decodeText(current)))) throw new Refusal('error.lintHookExists', { path })
  draft.summary = message('op.lintHook', { path: repository })
  const [node, cli] = [quoted(process.execPath), quoted(join(ctx.programs, 'cli.cjs'))]
  draft.write(path, hookText(node, cli, input.strict ? ' --strict' : ''), undefined, 0o755)
  if (!draft.isEmpty && ![repository, realPath(hooks.gitFolder)].some((own) => isInside(path, own)))
    draft.consent('consent.sharedHooks', { path })
}
