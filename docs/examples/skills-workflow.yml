# Set the repository variable SKILLS_MANAGER_PACKAGE to the address of an `npm pack` tarball of Skills Manager, and the
# secret ANTHROPIC_API_KEY. The variables SKILLS_MODEL and SKILLS_JUDGE change the agent's model and the one that grades.
name: Skills
on:
  pull_request:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:
permissions:
  contents: read
env:
  PACKAGE: ${{ vars.SKILLS_MANAGER_PACKAGE }}
  MODEL: ${{ vars.SKILLS_MODEL || 'claude-sonnet-4-5' }}
  JUDGE: ${{ vars.SKILLS_JUDGE || 'claude-haiku-4-5' }}

jobs:
  # No secret is given here, so a stranger's pull request can spend nothing.
  pull-request:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24 }
      - run: npm install --global "$PACKAGE"
      - run: skills-manager lint ./skills
      # The offline matcher fails only what words can prove. The rest is inconclusive, and exits 0.
      - run: |
          for skill in ./skills/*/; do
            [ -f "$skill/SKILL.md" ] || continue
            cases=$(skills-manager test cases "$skill" --json)
            case "$cases" in *shouldTrigger*) skills-manager test trigger "$skill" --offline ;; esac
          done

  nightly:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        layer: [behavior, benchmark]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24 }
      # Claude Code runs a skill's scripts only in its sandbox, which needs these.
      - run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap socat
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm install --global "$PACKAGE" @anthropic-ai/claude-code
      # --yes agrees to the cases and their check scripts, which have been merged by now. The cost cap is for each skill.
      - run: |
          status=0
          for skill in ./skills/*/; do
            [ -f "$skill/SKILL.md" ] || continue
            cases=$(skills-manager test cases "$skill" --json) || status=1
            case "$cases" in *'"prompt"'*) ;; *) continue ;; esac
            skills-manager test "$LAYER" "$skill" --agent claude-code --model "$MODEL" --judge "$JUDGE" \
              --max-cost 5 --yes --junit "results/$(basename "$skill").xml" || status=1
          done
          exit "$status"
        env:
          LAYER: ${{ matrix.layer }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results-${{ matrix.layer }}
          path: results
