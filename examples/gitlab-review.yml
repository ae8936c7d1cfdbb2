# Reviews each merge request, with inline comments. An open finding of high severity fails the pipeline.
# Set ANTHROPIC_API_KEY and GITLAB_TOKEN as masked CI/CD variables. Give the token the environment scope "forge", so that
# the agent's job never has it.
# Replace OWNER with the account that holds your copy of BoldCreate, and REF with the full hash of a commit.
.boldcreate-review:
  image: node:24
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - git clone --quiet https://github.com/OWNER/boldcreate.git /tmp/boldcreate
    - git -C /tmp/boldcreate checkout --quiet REF
    - test -d /tmp/boldcreate/dist || (cd /tmp/boldcreate && unset ANTHROPIC_API_KEY GITLAB_TOKEN && npm ci --include=dev --ignore-scripts && npm run build)

boldcreate-threads:
  extends: .boldcreate-review
  environment: { name: forge, action: access }
  variables: { GIT_STRATEGY: none }
  script:
    - /tmp/boldcreate/bin/boldcreate.js threads > threads.json
  artifacts:
    paths: [threads.json]

boldcreate-review:
  extends: .boldcreate-review
  needs: [boldcreate-threads]
  script:
    - mv threads.json /tmp/threads.json
    - /tmp/boldcreate/bin/boldcreate.js review --no-stdin --baseline /tmp/threads.json --fail-on high --output-dir evidence
  artifacts:
    when: always
    paths: [evidence]

boldcreate-publish:
  extends: .boldcreate-review
  needs: [boldcreate-review]
  when: always
  resource_group: review-$CI_MERGE_REQUEST_IID
  environment: { name: forge, action: access }
  variables: { GIT_STRATEGY: none }
  script:
    - /tmp/boldcreate/bin/boldcreate.js publish evidence --review
