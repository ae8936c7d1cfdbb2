# A reusable workflow: does what a maintainer's comment asks, and answers it. See examples/workflows/mention.yml.
name: Mention

on:
  workflow_call:
    inputs:
      trigger:
        description: The word that a comment must hold.
        type: string
        default: "@boldcreate"
      prompt:
        description: What comes before the comment in the prompt.
        type: string
        default: >-
          Do what the following comment asks. Your edits are committed for you. If you make any, start your answer
          with a title for the commit, on a line of its own.
      allowed-tools:
        description: Rules for calls that need no approval. Strangers may have written in the thread, so keep them narrow.
        type: string
        default: Edit, Write
      verify:
        description: Commands that must pass after the answer, one on each line.
        type: string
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
    name: Work
    # This only spares a runner. The Action asks GitHub whether the author may write.
    if: contains(github.event.comment.body, inputs.trigger) && github.event.comment.author_association != 'NONE'
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 120
    permissions:
      contents: read
      issues: read # for the thread
      pull-requests: read # for the thread
    outputs:
      uploaded: ${{ steps.upload.outcome == 'success' }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - id: agent
        uses: $/
        with:
          anthropic-api-key: ${{ secrets.anthropic-api-key }}
          openai-api-key: ${{ secrets.openai-api-key }}
          model: ${{ inputs.model }}
          timeout: ${{ inputs.timeout }}
          args: ${{ inputs.args }}
          prompt: ${{ inputs.prompt }}
          trigger: ${{ inputs.trigger }}
          allowed-tools: ${{ inputs.allowed-tools }}
          verify: ${{ inputs.verify }}
          patch: true
      - id: upload
        if: always() && steps.agent.outputs.output-dir != ''
        uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: boldcreate-mention${{ inputs.key }}
          path: ${{ steps.agent.outputs.output-dir }}
          overwrite: true

  # The only job that may write. It has no checkout and no model key.
  publish:
    name: Publish
    needs: agent
    if: ${{ !cancelled() && needs.agent.outputs.uploaded == 'true' }}
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 20
    permissions:
      contents: write # to push the patch
      issues: write # to answer on an issue
      pull-requests: write # to answer on a pull request, or to open one
    steps:
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          name: boldcreate-mention${{ inputs.key }}
          path: ${{ runner.temp }}/evidence
      - uses: $/
        with:
          from: ${{ runner.temp }}/evidence
          key: ${{ inputs.key }}
          trigger: ${{ inputs.trigger }}
          publish: comment ${{ (github.event.issue.pull_request || github.event.pull_request) && 'push' || 'pull-request' }}
