# When the tests fail on the default branch, an agent reads the log and proposes a fix as a merge request.
# Set ANTHROPIC_API_KEY and GITLAB_TOKEN as masked CI/CD variables. Give the token the environment scope "forge", so that
# the agent's job never has it.
# Replace OWNER with the account that holds your copy of BoldCreate, and REF with the full hash of a commit.
.boldcreate-fix:
  image: node:24
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - git clone --quiet https://github.com/OWNER/boldcreate.git /tmp/boldcreate
    - git -C /tmp/boldcreate checkout --quiet REF
    - test -d /tmp/boldcreate/dist || (cd /tmp/boldcreate && unset ANTHROPIC_API_KEY GITLAB_TOKEN && npm ci --include=dev --ignore-scripts && npm run build)

boldcreate-fix:
  extends: .boldcreate-fix
  needs: []
  script:
    - |
      env -u ANTHROPIC_API_KEY sh -c "npm ci"
    - |
      if env -u ANTHROPIC_API_KEY sh -c "npm test" >/tmp/build.log 2>&1; then exit 0; fi
    - >-
      /tmp/boldcreate/bin/boldcreate.js -p "The build failed, and its log is the input. Find the cause, and make the
      smallest change that mends it. Start your answer with a title for the merge request, on a line of its own."
      --no-stdin --input-file /tmp/build.log --mode auto --verify "npm test" --protect "test/**"
      --timeout 30m --patch /tmp/fix.patch --output-dir evidence
  artifacts:
    when: always
    paths: [evidence]

boldcreate-propose:
  extends: .boldcreate-fix
  needs: [boldcreate-fix]
  resource_group: boldcreate-fix
  environment: { name: forge, action: access }
  variables: { GIT_STRATEGY: empty }
  script:
    - if test -d evidence; then /tmp/boldcreate/bin/boldcreate.js publish evidence --pull-request; fi
