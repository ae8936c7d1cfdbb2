# Reviews each push to a pull request, with inline comments. An open finding of high severity turns the job red.
# Replace OWNER with the account that holds your copy of BoldCreate, and REF with the full hash of a commit.
name: Review
on: pull_request
concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  review:
    permissions: { contents: read, pull-requests: write }
    uses: OWNER/boldcreate/.github/workflows/review.yml@REF # zizmor: ignore[unpinned-uses] a placeholder
    secrets:
      anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
