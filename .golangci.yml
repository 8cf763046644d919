version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocognit
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
  settings:
    gocognit:
      min-complexity: 30
    depguard:
      rules:
        auditor-stays-apart:
          files: ["!**/internal/qa/**", "!**/cmd/devin-qa/**", "!$test"]
          deny:
            - pkg: token-optimizer/internal/qa
              desc: nothing on the hook's path imports the auditor
            - pkg: modernc.org/sqlite
              desc: SQLite belongs to devin-qa alone
        folding-is-pure:
          files: ["**/internal/fold/**", "!$test"]
          deny:
            - pkg: os/exec
              desc: folding starts no process
            - pkg: token-optimizer/internal/optimizer/cli
              desc: imports point away from the CLI
        policy-knows-no-cli:
          files: ["**/internal/optimizer/hook/policy/**"]
          deny:
            - pkg: token-optimizer/internal/optimizer/cli
              desc: imports point away from the CLI
  exclusions:
    presets:
      - std-error-handling
