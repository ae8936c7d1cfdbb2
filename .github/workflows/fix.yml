# A reusable workflow: mends a failed build, and proposes the fix as a pull request. See examples/workflows/fix-build.yml.
name: Fix

on:
  workflow_call:
    inputs:
      verify:
        description: Commands that must pass after the fix, one on each line.
        type: string
        required: true
      setup:
        description: A script to run first, such as `npm ci`.
        type: string
      protect:
        description: Globs of paths that the fix must not change, one on each line.
        type: string
      prompt:
        description: The job.
        type: string
        default: >-
          The build failed, and its logs are the input. Find the cause, and make the smallest change that mends it.
          Start your answer with a title for the pull request, on a line of its own.
      model:
        description: PROVIDER/ID. By default, the everyday model of the key that is given.
        type: string
      timeout:
        description: The limit for the agent's run, below the job's 120 minutes.
        type: string
        default: 30m
      args:
        description: Further flags, as for the Action.
        type: string
      key:
        description: Tells the calls apart where one workflow makes several.
        type: string
      runs-on:
        description: The runners' label.
        type: string
        default: ubuntu-latest
    secrets:
      anthropic-api-key:
        description: The key for Anthropic's models.
      openai-api-key:
        description: The key for OpenAI's models.

permissions: {}

jobs:
  agent:
    name: Fix
    # A workflow_run has the secrets even where it follows a fork's pull request.
    if: ${{ !github.event.workflow_run || github.event.workflow_run.head_repository.full_name == github.repository }}
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 120
    permissions:
      contents: read
      actions: read # for the failed jobs' logs
    outputs:
      status: ${{ steps.agent.outputs.status }}
      uploaded: ${{ steps.upload.outcome == 'success' }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.workflow_run.head_sha }}
          persist-credentials: false
      - name: Set up
        if: inputs.setup != ''
        env:
          SETUP: ${{ inputs.setup }}
        run: bash -eo pipefail -c "$SETUP"
      - id: agent
        uses: $/
        with:
          anthropic-api-key: ${{ secrets.anthropic-api-key }}
          openai-api-key: ${{ secrets.openai-api-key }}
          model: ${{ inputs.model }}
          timeout: ${{ inputs.timeout }}
          args: ${{ inputs.args }}
          prompt: ${{ inputs.prompt }}
          verify: ${{ inputs.verify }}
          protect: ${{ inputs.protect }}
          mode: auto
          failed-logs: true
          patch: true
      - id: upload
        if: always() && steps.agent.outputs.output-dir != ''
        uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: boldcreate-fix${{ inputs.key }}
          path: ${{ steps.agent.outputs.output-dir }}
          overwrite: true

  # The only job that may write. It has no checkout and no model key.
  publish:
    name: Publish
    needs: agent
    if: ${{ !cancelled() && needs.agent.outputs.uploaded == 'true' && needs.agent.outputs.status == 'success' }}
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 20
    permissions:
      contents: write # to push the branch
      pull-requests: write # to open the pull request
    steps:
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          name: boldcreate-fix${{ inputs.key }}
          path: ${{ runner.temp }}/evidence
      - uses: $/
        with:
          from: ${{ runner.temp }}/evidence
          key: ${{ inputs.key }}
          publish: pull-request
