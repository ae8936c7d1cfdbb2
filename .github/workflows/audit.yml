# A reusable workflow: audits the repository, and keeps one issue with the findings. See examples/workflows/audit.yml.
name: Audit

on:
  workflow_call:
    inputs:
      prompt:
        description: The job.
        type: string
        default: >-
          Audit the dependencies with this project's scanner. For each advisory, check whether our code reaches it,
          and report a finding at the line that brings the package in, with the version that fixes it.
      fail-on:
        description: Fail on a finding at or above this severity.
        type: string
        default: high
      baseline:
        description: JSON files of accepted findings, one on each line.
        type: string
      model:
        description: PROVIDER/ID. By default, the everyday model of the key that is given.
        type: string
      timeout:
        description: The limit for the agent's run, below the job's 120 minutes.
        type: string
        default: 20m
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
    name: Audit
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 120
    permissions:
      contents: read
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
          fail-on: ${{ inputs.fail-on }}
          baseline: ${{ inputs.baseline }}
          sarif: true
      - id: upload
        if: always() && steps.agent.outputs.output-dir != ''
        uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: boldcreate-audit${{ inputs.key }}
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
      issues: write # to keep the issue
    steps:
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          name: boldcreate-audit${{ inputs.key }}
          path: ${{ runner.temp }}/evidence
      - uses: $/
        with:
          from: ${{ runner.temp }}/evidence
          key: ${{ inputs.key }}
          publish: issue
