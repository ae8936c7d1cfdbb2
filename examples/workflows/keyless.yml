# A weekly check of the docs with no stored key: the job proves who it is, and gets a token that soon expires.
# First make a federation rule for this repository in the Claude Console, and put its IDs in the repository's variables.
# Replace OWNER with the account that holds your copy of BoldCreate, and REF with the full hash of a commit.
name: Check the docs

on:
  schedule:
    - cron: "41 5 * * 1"
  workflow_dispatch:

permissions: {}

concurrency: check-docs

jobs:
  check:
    name: Check
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      id-token: write # to ask GitHub for identity tokens
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false

      - name: Compare the README with the code
        uses: OWNER/boldcreate@REF # zizmor: ignore[unpinned-uses] a placeholder
        with:
          anthropic-federation-rule-id: ${{ vars.ANTHROPIC_FEDERATION_RULE_ID }}
          anthropic-organization-id: ${{ vars.ANTHROPIC_ORGANIZATION_ID }}
          anthropic-service-account-id: ${{ vars.ANTHROPIC_SERVICE_ACCOUNT_ID }}
          prompt: Report a finding for each command or option in the README that the code no longer has.
          fail-on: medium
          timeout: 20m
