# Write "@boldcreate add a test for this" on a pull request or an issue. Only people with write access are heard.
# Edits go to the pull request's branch or, from an issue, into a new pull request.
# Replace OWNER with the account that holds your copy of BoldCreate, and REF with the full hash of a commit.
name: Mention
on:
  issue_comment: { types: [created] } # zizmor: ignore[dangerous-triggers] the Action checks the author's access
  pull_request_review_comment: { types: [created] }
jobs:
  mention:
    permissions: { contents: write, issues: write, pull-requests: write }
    uses: OWNER/boldcreate/.github/workflows/mention.yml@REF # zizmor: ignore[unpinned-uses] a placeholder
    secrets:
      anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
