# Audits the dependencies each night, and keeps one issue with the findings. One of high severity turns the job red.
# Replace OWNER with the account that holds your copy of BoldCreate, and REF with the full hash of a commit.
name: Dependency audit
on:
  schedule: [{ cron: "17 3 * * *" }]
  workflow_dispatch:
concurrency: dependency-audit
jobs:
  audit:
    permissions: { contents: read, issues: write }
    uses: OWNER/boldcreate/.github/workflows/audit.yml@REF # zizmor: ignore[unpinned-uses] a placeholder
    secrets:
      anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
