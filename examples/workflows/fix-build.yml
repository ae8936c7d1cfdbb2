# When the tests fail on main, an agent reads the log and proposes a fix. Later failures update the same pull request.
# It needs "Allow GitHub Actions to create and approve pull requests" in the repository's settings.
# Replace OWNER with the account that holds your copy of BoldCreate, and REF with the full hash of a commit.
name: Test and fix
on:
  push: { branches: [main] }
concurrency: test-and-fix
jobs:
  test:
    runs-on: ubuntu-latest
    permissions: { contents: read }
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: { persist-credentials: false }
      - run: npm ci
      - run: npm test

  fix:
    needs: test
    if: failure()
    permissions: { actions: read, contents: write, pull-requests: write }
    uses: OWNER/boldcreate/.github/workflows/fix.yml@REF # zizmor: ignore[unpinned-uses] a placeholder
    secrets:
      anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
    with:
      setup: npm ci
      verify: npm test
      protect: test/**
