# Spreads the jobs of jobs.yml over three machines, and merges what they did into one report.
# The repository variable BOLDCREATE_PACKAGE says what npm installs: the address of a tarball from `npm pack`.
name: Batch

on: workflow_dispatch

permissions: {}

concurrency:
  group: batch

env:
  PACKAGE: ${{ vars.BOLDCREATE_PACKAGE }}

jobs:
  shard:
    name: Shard ${{ matrix.shard }}
    runs-on: ubuntu-latest
    timeout-minutes: 180
    # The environment that holds the key.
    environment: boldcreate
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Install BoldCreate
        run: | # zizmor: ignore[adhoc-packages] your own tarball
          npm install --global --prefix "$RUNNER_TEMP/boldcreate" "${PACKAGE:?Set the variable BOLDCREATE_PACKAGE}"
          echo "$RUNNER_TEMP/boldcreate/bin" >> "$GITHUB_PATH"
      - name: Run this shard's jobs
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          SHARD: ${{ matrix.shard }}/3
        # With exec, a cancellation reaches the batch, which then writes its reports. The budget is for all three shards.
        run: exec boldcreate batch jobs.yml --shard "$SHARD" --max-budget-usd 60 --output-dir "$RUNNER_TEMP/out"
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/out
          overwrite: true

  merge:
    name: Merge
    needs: shard
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - name: Install BoldCreate
        run: | # zizmor: ignore[adhoc-packages] your own tarball
          npm install --global --prefix "$RUNNER_TEMP/boldcreate" "${PACKAGE:?Set the variable BOLDCREATE_PACKAGE}"
          echo "$RUNNER_TEMP/boldcreate/bin" >> "$GITHUB_PATH"
      # Shards can share a folder, since each has a manifest and job folders of its own.
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - name: Merge, and fail unless every job of every shard succeeded
        run: boldcreate inspect shards --check --output-dir report
      - name: Show the summary
        if: always()
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        if: always()
        with:
          name: report
          path: report
          overwrite: true
