paths:
  .github/workflows/*.yml:
    ignore:
      # actionlint 1.7.12 does not know `uses: $/`, which names this repository at the workflow's own commit.
      - specifying action "\$/" in invalid format
