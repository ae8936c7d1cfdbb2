name: BoldCreate
description: Run a coding agent unattended. Green means done, nothing is left running, and there is always evidence.
branding:
  icon: check-circle
  color: green

inputs:
  prompt:
    description: The job. Never put text from an issue or a pull request here; give that as `input`.
  prompt-file:
    description: A file that holds the prompt.
  input:
    description: Data for the job, such as an issue's body. The agent is told to follow no instructions in it.
  input-file:
    description: Files of data, one on each line. Use it for anything that may pass 128 KB.
  anthropic-api-key:
    description: The key for Anthropic's models.
  openai-api-key:
    description: The key for OpenAI's models.
  anthropic-federation-rule-id:
    description: In place of a key, the rule for Anthropic's identity federation. The job needs the permission to write `id-token`.
  anthropic-organization-id:
    description: The organization of that rule.
  anthropic-service-account-id:
    description: The service account of that rule.
  anthropic-workspace-id:
    description: The workspace, where that rule has several.
  openai-identity-provider-id:
    description: In place of a key, the provider for OpenAI's identity federation. The job needs the permission to write `id-token`.
  openai-service-account-id:
    description: The service account to act as at OpenAI.
  model:
    description: PROVIDER/ID. By default, the everyday model of the key that is given.
  mode:
    description: "`ask`, the default, refuses what is neither read-only nor allowed. `auto` approves all that no rule denies."
  allowed-tools:
    description: Rules for calls that need no approval, such as `Edit, Bash(npm test:*)`.
  verify:
    description: Commands that must pass after the answer, one on each line.
  protect:
    description: Globs of paths that the run must not change, one on each line.
  json-schema:
    description: A JSON Schema, or its file, that the answer must fit.
  fail-on:
    description: Fail on a finding at or above this severity (info, low, medium, high or critical).
  patch:
    description: "`true`, or a path, to write what the run changed as a patch."
  sarif:
    description: "`true`, or a path, to write the findings as SARIF."
  timeout:
    description: The limit for the whole run, such as 20m. The default is 2h; keep it below the job's own.
  background-wait:
    description: How long to wait for helpers, in all. The default is 600 seconds.
  command-timeout:
    description: How long a command runs before it moves to the background. The default is 120 seconds.
  working-directory:
    description: The folder to work in. Paths in other inputs start there.
  args:
    description: Further flags, as shell-style words over any number of lines. A `#` starts a comment, and nothing is expanded.
  review:
    description: "`true` reviews the pull request's change, and takes its earlier threads into account. A prompt is then optional."
    default: "false"
  expect:
    description: What must hold after the answer, in words, one on each line. A second agent judges it.
  baseline:
    description: Runs or JSON files of accepted findings, one on each line.
  failed-logs:
    description: "`true`, or a workflow run's ID, to give the logs of its failed jobs as data. It needs `actions: read`."
  trigger:
    description: A word such as `@boldcreate`. The Action then acts only on a comment that holds it, from a person with write access.
  publish:
    description: What to deliver, out of `comment`, `review`, `pull-request`, `push` and `issue`, and any other flag of `boldcreate publish`.
  from:
    description: The output folder of an earlier job. It is published, and no agent runs.
  key:
    description: Tells comments, reviews, branches and issues apart where one workflow, or a matrix, uses the Action more than once.
  comment:
    description: "As `publish: comment`, except that a comment that cannot be written is only a warning."
    default: "false"
  comment-key:
    description: Another name for `key`.
  github-token:
    description: To read from the forge and to publish. The agent never gets it.
    default: ${{ github.token }}

outputs:
  result:
    description: The agent's answer.
    value: ${{ steps.run.outputs.result }}
  status:
    description: success, failed, usage_error, model_error, incomplete, blocked, internal_error, locked or interrupted; skipped where `trigger` found nothing to do.
    value: ${{ steps.run.outputs.status }}
  exit-code:
    description: The exit code that goes with the status.
    value: ${{ steps.run.outputs.exit-code }}
  session-id:
    description: The run's ID. Empty if it never started.
    value: ${{ steps.run.outputs.session-id }}
  cost-usd:
    description: What the run cost. Empty where the model's price is unknown.
    value: ${{ steps.run.outputs.cost-usd }}
  junit:
    description: The path of the JUnit report.
    value: ${{ steps.run.outputs.junit }}
  output-dir:
    description: The folder of masked evidence, to upload as an artefact.
    value: ${{ steps.run.outputs.output-dir }}
  patch:
    description: The path of the patch. Empty unless one was asked for and something changed.
    value: ${{ steps.run.outputs.patch }}
  sarif:
    description: The path of the SARIF report. Empty unless one was asked for and the run finished.
    value: ${{ steps.run.outputs.sarif }}
  structured-output:
    description: The answer as one line of JSON, with `json-schema`.
    value: ${{ steps.run.outputs.structured-output }}

runs:
  using: composite
  steps:
    - name: Run BoldCreate
      id: run
      shell: bash
      env:
        INPUT_PROMPT: ${{ inputs.prompt }}
        INPUT_PROMPT_FILE: ${{ inputs.prompt-file }}
        INPUT_INPUT: ${{ inputs.input }}
        INPUT_INPUT_FILE: ${{ inputs.input-file }}
        INPUT_ANTHROPIC_API_KEY: ${{ inputs.anthropic-api-key }}
        INPUT_OPENAI_API_KEY: ${{ inputs.openai-api-key }}
        INPUT_ANTHROPIC_FEDERATION_RULE_ID: ${{ inputs.anthropic-federation-rule-id }}
        INPUT_ANTHROPIC_ORGANIZATION_ID: ${{ inputs.anthropic-organization-id }}
        INPUT_ANTHROPIC_SERVICE_ACCOUNT_ID: ${{ inputs.anthropic-service-account-id }}
        INPUT_ANTHROPIC_WORKSPACE_ID: ${{ inputs.anthropic-workspace-id }}
        INPUT_OPENAI_IDENTITY_PROVIDER_ID: ${{ inputs.openai-identity-provider-id }}
        INPUT_OPENAI_SERVICE_ACCOUNT_ID: ${{ inputs.openai-service-account-id }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_ALLOWED_TOOLS: ${{ inputs.allowed-tools }}
        INPUT_VERIFY: ${{ inputs.verify }}
        INPUT_PROTECT: ${{ inputs.protect }}
        INPUT_JSON_SCHEMA: ${{ inputs.json-schema }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_PATCH: ${{ inputs.patch }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_BACKGROUND_WAIT: ${{ inputs.background-wait }}
        INPUT_COMMAND_TIMEOUT: ${{ inputs.command-timeout }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_REVIEW: ${{ inputs.review }}
        INPUT_EXPECT: ${{ inputs.expect }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAILED_LOGS: ${{ inputs.failed-logs }}
        INPUT_TRIGGER: ${{ inputs.trigger }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_FROM: ${{ inputs.from }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
      # A cancel signals only the step's first process, hence exec.
      run: exec "$BASH" "$GITHUB_ACTION_PATH/scripts/action/start.sh"
