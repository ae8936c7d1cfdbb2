# Audits the dependencies in scheduled pipelines. Set ANTHROPIC_API_KEY as a masked CI/CD variable.
# Replace OWNER with the account that holds your copy of BoldCreate, and REF with the full hash of a commit.
dependency-audit:
  image: node:24
  timeout: 30m
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  before_script:
    - git clone --quiet https://github.com/OWNER/boldcreate.git /tmp/boldcreate
    - git -C /tmp/boldcreate checkout --quiet REF
    - test -d /tmp/boldcreate/dist || (cd /tmp/boldcreate && unset ANTHROPIC_API_KEY && npm ci --include=dev --ignore-scripts && npm run build)
  script:
    - >-
      /tmp/boldcreate/bin/boldcreate.js -p "Audit the dependencies, and report a finding for each advisory."
      --no-stdin --fail-on high --timeout 20m
      --output-dir evidence --code-quality code-quality.json
  artifacts:
    when: always
    paths:
      - evidence
    reports:
      junit: evidence/junit.xml
      codequality: code-quality.json
