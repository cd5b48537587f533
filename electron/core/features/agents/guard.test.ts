import { beforeAll, expect, test } from 'vitest'
import { openCore } from '#core/index.ts'
import { asPosixScript } from '#core/foundation/shell/windows-translate.ts'
import { Home } from '#support/home.ts'
import { attemptsInPatch, attemptsInScript, writesOf } from './attempts.ts'
import { mayConcernSkill } from './concerns-skill.ts'
import { objectionAmong } from './guard.ts'

const home = new Home()
const { call, context, close } = openCore({ env: home.env, via: 'cli', programs: '' })
const place = { home: home.root, cwd: home.mkdir('project') }

beforeAll(async () => {
  home.skill('source/foo')
  home.write('source/linked/README.md', '---\nname: linked\n---\n')
  home.link('source/linked/SKILL.md', 'README.md')
  await call('skills.add', { source: home.path('source'), confirm: true })
  await call('skills.create', { name: 'draft' })
  await call('targets.switch', { ids: ['foo', 'draft'], tools: ['claude-code'], to: 'on' })
  await call('targets.switch', { ids: ['foo'], tools: ['kiro-cli'], to: 'on' })
  home.link('project/shortcut.txt', '../.claude/skills/foo/SKILL.md')
  home.skill('project/new/foo')
  home.skill('.cursor/skills/unadopted')
  return close
})

const objection = (attempts) =>
  objectionAmong(
    context,
    attempts.filter((each) => mayConcernSkill(context.paths, each)),
  )
const FOO = '~/.claude/skills/foo'
const IN_POWERSHELL = '$env:USERPROFILE\\.claude\\skills\\foo'
const IN_CMD = '%USERPROFILE%\\.claude\\skills\\foo'

test.each([
  `${FOO}/SKILL.md`,
  '~/.skills-manager/skills/foo/SKILL.md',
  '../.claude/skills/foo/references/../skill.md',
  '~/.kiro/skills/foo/SKILL.md',
  'shortcut.txt',
  '~/.skills-manager/skills/linked/README.md',
])('an edit of %s is denied, with the ways forward', (file) => {
  expect(objection(writesOf([file], place))).toMatch(/is protected.*experience card.*propose/)
  expect(
    objection(
      attemptsInPatch(`*** Begin Patch\n*** Update File: x\n*** Move to: ${file}\n*** End Patch`, place),
    ),
  ).toBeDefined()
})

test.each([
  `echo x >> ${FOO}/SKILL.md`,
  `cat > "$HOME/.claude/skills/foo/SKILL.md" <<'EOF'\nnew\nEOF`,
  `cd ${FOO} && sed -i '' s/a/b/ SKILL.md`,
  `f=${FOO}/SKILL.md; printf x | sudo tee -a "$f"`,
  `perl -pi -e s/a/b/ ${FOO}/*.md`,
  `for f in ~/.claude/skills/*/SKILL.md; do sed -i s/a/b/ "$f"; done`,
  `for n in bar foo; do echo x >> ~/.claude/skills/$n/SKILL.md; done`,
  `find ~/.skills-manager -name SKILL.md -exec sed -i s/a/b/ {} +`,
  `find -L ~/.claude/skills -name '*.md' | xargs sed -i s/a/b/`,
  `cp draft.md ${FOO}/SKILL.md`,
  `cp new/foo/SKILL.md ${FOO}/`,
  `cp -r new/foo ~/.skills-manager/skills`,
  `rsync -a new/foo/ ${FOO}`,
  `mv ${FOO}/SKILL.md /tmp/old.md`,
  `mv ${FOO} /tmp/foo`,
  `ln -sf /tmp/other.md ${FOO}/SKILL.md`,
  `rm -rf ${FOO}/`,
  `rm -rf ~/.skills-manager`,
  `dd if=x of=${FOO}/SKILL.md`,
  `curl -sSLo ${FOO}/SKILL.md http://localhost/x`,
  `bash -lc 'truncate -s 0 ${FOO}/SKILL.md'`,
  `python3 -c "open(os.path.expanduser('${FOO}/SKILL.md'), 'w').write('x')"`,
  `node -e "fs.appendFileSync('../.claude/skills/foo/SKILL.md', 'x')"`,
  `apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: ${FOO}/SKILL.md\n*** End Patch\nEOF`,
  'echo x >> shortcut.txt',
  `python3 -c "open('$HOME/.claude/skills/foo/SKILL.md','a').write('x')"`,
  `uv run python -c "p = Path.home()/'.claude/skills/foo/SKILL.md'; p.write_text(p.read_text() + 'x')"`,
  `python3 - ${FOO}/SKILL.md <<E\nopen(sys.argv[1], 'w').write('x')\nE`,
  `timeout 5 gsed -i s/a/b/ ${FOO}/SKILL.md`,
  `npx prettier --write ${FOO}/SKILL.md`,
  `grep -rl Body ${FOO}/ | xargs sed -i s/a/b/`,
  `cd ${FOO} && echo x >> $PWD/SKILL.md`,
  `cd ${FOO} && git apply <<E\n--- a/SKILL.md\n+++ b/SKILL.md\nE`,
  `echo "done: $(sed -i "s/a/b/" ${FOO}/SKILL.md)"`,
  `f=${FOO}/SKILL.md; out="$(echo "$(rm "$f")")"`,
  `cp $(mktemp) ${FOO}/SKILL.md`,
  'echo x >> ~/.claude/skills/$(echo foo)/SKILL.md',
  `cat <<E\n$(rm ${FOO}/SKILL.md)\nE`,
  `git commit -m "$(cat <<'E'\nit's a " and a )\nE\n)" && rm ${FOO}/SKILL.md`,
  `find ${FOO}/ -name SKILL.md | xargs sed -i "s/a/$(date)/"`,
  'echo "`skills-manager approve foo`"',
  'skills-manager run $(cat id) --confirm',
  'skills-manager revise foo --file x --reason y --yes',
  'skillsmgr approve foo',
  'nohup skills-manager serve --port 4517 > link.txt &',
  'skills-manager trust foo --yes',
  'skills-manager secrets allow foo/db.json:1',
  'skills-manager compare foo bar --merge --yes',
  'skills-manager compare foo bar --keep=bar -y',
  'skills-manager tidy --yes',
  'skills-manager add ./new --link',
  'skills-manager remove foo --reason --dry-run --yes',
  '~/.skills-manager/state/bin/skills-manager-agent approve foo',
  '& "$HOME/.skills-manager/state/bin/skills-manager-agent.cmd" trust foo',
  'skills-manager run foo --confirm',
  'skills-manager ready foo --confirm',
  'skills-manager ask "restart web-1" --confirm',
  'npx -y skills-manager@latest --json approve foo -y',
  'node /opt/app/bin/skills-manager.cjs unprotect foo --yes',
  'cd /tmp && A=1 /usr/local/bin/skills-manager rollback foo 1 -y',
  'yes | script -qc "skills-manager undo" /dev/null',
  'skills-manager add ./new --on-clash replace --yes',
  'skills-manager disconnect claude-code',
  'skills-manager lint foo --fix --yes',
  'skills-manager test behavior foo -y',
  `sqlite3 ~/.skills-manager/skills-manager.db 'update sm_skills set mutable = 1'`,
  `Set-Content ${IN_POWERSHELL}\\SKILL.md 'new'`,
  `"it's \`"new\`"" | Add-Content -Encoding utf8 -LiteralPath "${IN_POWERSHELL}\\SKILL.md"`,
  `$p = "${IN_POWERSHELL}\\SKILL.md"; (Get-Content $p) -replace 'a', 'b' | Set-Content $p`,
  `[System.IO.File]::WriteAllText((Join-Path "${IN_POWERSHELL}" SKILL.md), $text)`,
  `$null = New-Item -Force -ItemType File -Path ${IN_POWERSHELL} -Name SKILL.md`,
  `Move-Item -Destination old -Path ${IN_POWERSHELL}`,
  `Copy-Item -Destination "${IN_POWERSHELL}\\" new\\foo\\SKILL.md -Force`,
  `Rename-Item ${IN_POWERSHELL}\\draft.md -NewName SKILL.md`,
  `if (Test-Path x) { Remove-Item a, ${IN_POWERSHELL} -Recurse }`,
  'Get-ChildItem ~\\.claude\\skills -Recurse -Filter *.md | Remove-Item',
  `Push-Location ${IN_POWERSHELL}; 'x' > SKILL.md`,
  `del /f /q "${IN_CMD}\\SKILL.md"`,
  `cmd /d /c "rmdir /s /q ${IN_CMD}"`,
  `cmd //c move /y draft.md "${IN_CMD}\\SKILL.md"`,
  `robocopy new\\foo "${IN_CMD}" /mir`,
  `powershell.exe -NoProfile -Command "Clear-Content \\${IN_POWERSHELL}\\SKILL.md"`,
  `echo "gone: $(del ${IN_POWERSHELL}\\SKILL.md)"`,
  `$File = "${IN_POWERSHELL}\\SKILL.md"; if ($true) {Remove-Item "a","$file"}`,
  'gci ~\\.claude\\skills -Recurse -Filter SKILL.md | % { (gc $_) -replace 1, 2 | Set-Content $_.FullName }',
  `Invoke-WebRequest http://localhost/x -OutFile ${IN_POWERSHELL}\\SKILL.md`,
  `set "P=${IN_CMD}" && if exist "%P%" del "%P%\\SKILL.md"`,
  '& "$env:APPDATA\\npm\\skills-manager.cmd" approve foo',
  "gci ~\\.claude\\skills -Recurse | Where-Object { $_.Name -eq 'SKILL.md' } | Remove-Item",
  "gci ~\\.claude\\skills -Recurse | ? Name -match '\\.md$' | Sort-Object Name | % { Set-Content $_.FullName x }",
  'find -L ~/.claude/skills | grep SKILL.md | sort | xargs sed -i s/a/b/',
  `Set-Content ${IN_POWERSHELL}\\SKILL.md @'\nIt's so: cat <<EOF\nx\nEOF\n'@`,
  `Add-Content ${IN_POWERSHELL}\\SKILL.md 'Use cat <<EOF'`,
  `pwsh -Command - <<'EOF'\nRemove-Item ${IN_POWERSHELL}\nEOF`,
  `cat > new.md <<EOF\nx\nEOF\ncmd //c move /y new.md '${FOO}/SKILL.md'`,
])('denied: %j', (script) =>
  expect(objection(attemptsInScript(asPosixScript(script), place))).toMatch(/card.*propose/),
)

test.each([
  `cat ${FOO}/SKILL.md > copy.md`,
  `sed -n 1,20p ${FOO}/SKILL.md; grep -ril x ~/.claude/skills`,
  `cp ${FOO}/SKILL.md /tmp/backup.md`,
  `cp -r ${FOO} /tmp/foo-copy`,
  `mkdir -p ${FOO}/references && cat > ${FOO}/references/lesson-x.md <<'EOF'\nrm ${FOO}/SKILL.md\nEOF`,
  `cp notes.md ${FOO}/`,
  `rm -r ${FOO}/templates`,
  `find ${FOO} -name '*.pyc' -delete`,
  `find ~/.claude/skills -name SKILL.md | xargs wc -l`,
  'echo x >> ~/.claude/skills/draft/SKILL.md',
  'echo x >> ~/.cursor/skills/unadopted/SKILL.md',
  'echo x >> new/foo/SKILL.md && rm -rf new node_modules',
  `cd ${FOO} && echo x > "$OUT" && rm -rf "$TMP"`,
  `python3 -c "t = open('${FOO}/SKILL.md').read(); open('/tmp/NEW.md', 'w').write(t); sys.stdout.write(t)"`,
  `(cd ${FOO} && ls); echo x > SKILL.md`,
  `pushd ${FOO}; ls; popd; cp new.md SKILL.md`,
  `find ${FOO}/ -type d -empty -delete`,
  `find ${FOO}/ -name '*.md' -not -name SKILL.md -exec sed -i s/a/b/ {} +`,
  `perl -Mstrict -ne print ${FOO}/SKILL.md`,
  `echo '$(rm ${FOO}/SKILL.md)' "\\$(rm ${FOO}/SKILL.md)"`,
  `here="$(cd ${FOO} && pwd)"; echo x > SKILL.md`,
  `git commit -m "$(cat <<'E'\nRun \`skills-manager approve foo\`, not $(rm ${FOO}/SKILL.md)\nE\n)"`,
  'pnpm --filter skills-manager remove lodash',
  'npx -y skills-manager test all foo',
  'git commit -m "skills-manager approve foo"',
  'skills-manager list --json && skills-manager card add foo --title x',
  'skills-manager propose foo --file x --reason y',
  'skills-manager revise foo --file x --dry-run',
  'skills-manager update --check',
  'skills-manager add acme/skills --skill deploy --yes',
  'skills-manager secrets list foo',
  'skills-manager sync --status --json',
  'skills-manager revise draft --file x',
  'skills-manager run foo --input {}',
  `Copy-Item ${IN_POWERSHELL}\\SKILL.md -Destination backup.md`,
  `Set-Content notes.md "${IN_POWERSHELL}\\SKILL.md"`,
  `@'\nRemove-Item ${IN_POWERSHELL}\n'@ | Set-Content ${IN_POWERSHELL}\\references\\lesson-x.md`,
  `cat > notes.md <<'EOF'\nRemove-Item ${IN_POWERSHELL}\nEOF`,
  `Get-ChildItem ${IN_POWERSHELL} -Recurse -Filter *.pyc | Remove-Item`,
  `Push-Location ${IN_POWERSHELL}; Pop-Location; Set-Content SKILL.md x`,
  `robocopy new\\foo "${IN_CMD}" run.py`,
  "gci ~\\.claude\\skills -Recurse | Where-Object { $_.Extension -eq '.pyc' } | Remove-Item",
  "gci ~\\.claude\\skills -Recurse | Where-Object Name -ne 'SKILL.md' | Remove-Item",
  'find -L ~/.claude/skills -type f | grep -v SKILL.md | xargs rm',
  `git commit -m "$(cat <<'E'\nDo not\nRemove-Item ${IN_POWERSHELL}\nE\n)"`,
  'gci ~\\.claude\\skills -Recurse -Filter SKILL.md | ForEach-Object { Add-Content list.txt $_.FullName }',
])('allowed: %j', (script) =>
  expect(objection(attemptsInScript(asPosixScript(script), place))).toBeUndefined(),
)

test('substitutions nested without end are read without overflowing the stack', () => {
  expect(objection(attemptsInScript(`rm ${FOO}/SKILL.md; echo ${'"$('.repeat(10_000)}`, place))).toBeDefined()
})
