cases:
  - prompt: Review this diff before I merge it
    expect: trigger
  - prompt: Look over my pull request for bugs
    expect: trigger
  - prompt: Are there risky edge cases in these changes?
    expect: trigger
  - prompt: Which tests are missing from this diff?
    expect: trigger
  - prompt: Is this schema migration safe to merge?
    expect: trigger
  - prompt: Write a commit message for what I staged
    expect: no-trigger
  - prompt: Write release notes from the merged pull requests
    expect: no-trigger
  - prompt: This test fails in CI and passes locally
    expect: no-trigger
  - prompt: Make our Docker image smaller
    expect: no-trigger
  - prompt: Turn these meeting notes into tasks
    expect: no-trigger
