# Audits the dependencies each night. A finding of high severity turns the job red, and all go to code scanning.
# Replace OWNER with the account that holds your copy of BoldCreate, and REF with the full hash of a commit.
name: Dependency audit

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

concurrency: dependency-audit

jobs:
  audit:
    name: Audit
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: boldcreate # holds the key, so that other jobs cannot read it
    permissions:
      contents: read
      security-events: write # to upload SARIF
      actions: read # which that upload needs in a private repository
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false

      # The default mode lets the agent read, and run scanners such as `npm audit` in a read-only sandbox.
      - name: Audit the dependencies
        id: agent
        uses: OWNER/boldcreate@REF # zizmor: ignore[unpinned-uses] a placeholder
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          prompt: |
            Audit the dependencies with this project's scanner. For each advisory, check whether our code reaches it,
            and report a finding at the line that brings the package in, with the version that fixes it.
          fail-on: high
          sarif: true
          timeout: 20m

      - name: Upload the findings
        if: ${{ !cancelled() && steps.agent.outputs.sarif != '' }}
        uses: github/codeql-action/upload-sarif@5d4e8d1aca955e8d8589aabd499c5cae939e33c7 # v4.31.9
        with:
          sarif_file: ${{ steps.agent.outputs.sarif }}
          category: dependency-audit

      - name: Upload the evidence and JUnit
        if: always() && steps.agent.outputs.output-dir != ''
        uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: boldcreate
          path: ${{ steps.agent.outputs.output-dir }}
