# Set the repository variable SKILLS_MANAGER_PACKAGE to the address of an `npm pack` tarball of Skills Manager,
# and SKILLS_MODEL to the model to test with.
name: Skills
on:
  pull_request:
  schedule:
    - cron: '17 3 * * *'
permissions:
  contents: read
env:
  PACKAGE: ${{ vars.SKILLS_MANAGER_PACKAGE }}
  MODEL: ${{ vars.SKILLS_MODEL }}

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
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        skill: [deploy]
        # No more shards than the skill has cases.
        command: ['behavior --shard 1/2', 'behavior --shard 2/2', benchmark]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24 }
      # Claude Code runs a skill's scripts only in its sandbox, which needs these.
      - run: sudo apt-get install -y bubblewrap socat
      - run: npm install --global "$PACKAGE" @anthropic-ai/claude-code
      - run: skills-manager test ${{ matrix.command }} ./skills/${{ matrix.skill }} --model "$MODEL" --max-cost 5 --yes --junit results.xml
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results-${{ strategy.job-index }}
          path: results.xml
