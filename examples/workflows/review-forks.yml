# In place of review.yml, where forks send pull requests. The change is reviewed as data: none of it is checked out or run.
# Anybody can open a pull request, so each review has a budget.
# Replace OWNER with the account that holds your copy of BoldCreate, and REF with the full hash of a commit.
name: Review
on: pull_request_target # zizmor: ignore[dangerous-triggers] the fork's code is only read
concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  review:
    permissions: { contents: read, pull-requests: write }
    uses: OWNER/boldcreate/.github/workflows/review.yml@REF # zizmor: ignore[unpinned-uses] a placeholder
    secrets:
      anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
    with:
      args: --max-budget-usd 3
