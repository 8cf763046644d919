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
        shared-parts-import-no-program:
          files: ["!**/internal/optimizer/**", "!**/internal/qa/**", "!**/internal/owner/**", "!**/cmd/**", "!**/tools/**", "!$test"]
          deny:
            - pkg: token-optimizer/internal/optimizer
              desc: the programs stand on the shared parts
            - pkg: token-optimizer/internal/qa
              desc: the programs stand on the shared parts
            - pkg: token-optimizer/internal/owner
              desc: the programs stand on the shared parts
        the-hook-stays-light:
          files: ["!**/internal/qa/**", "!**/internal/owner/**", "!**/internal/session/**", "!**/internal/output/**", "!**/internal/host/hosttest/**", "!**/cmd/devin-*/**", "!$test"]
          deny:
            - pkg: token-optimizer/internal/qa
              desc: nothing on the hook's path imports the auditor
            - pkg: token-optimizer/internal/owner
              desc: nothing on the hook's path imports devin-owner
            - pkg: token-optimizer/internal/session
              desc: its store needs SQLite
            - pkg: modernc.org/sqlite
              desc: it would slow every hook call
            - pkg: github.com/dustin/go-humanize
              desc: its initialiser would slow every hook call
            - pkg: net/http
              desc: token-optimizer uses no network
        the-auditor-only-replays:
          files: ["**/internal/qa/**", "!$test"]
          deny:
            - pkg: token-optimizer/internal/owner
              desc: the programs stay apart
            - pkg: token-optimizer/internal/optimizer/cli
              desc: the auditor uses the after-hook and reads captures, and no more
            - pkg: token-optimizer/internal/optimizer/hook
              desc: the auditor uses the after-hook and reads captures, and no more
            - pkg: token-optimizer/internal/optimizer/install
              desc: the auditor uses the after-hook and reads captures, and no more
            - pkg: token-optimizer/internal/optimizer/runner
              desc: the auditor uses the after-hook and reads captures, and no more
        the-owner-stands-alone:
          files: ["**/internal/owner/**", "!$test"]
          deny:
            - pkg: token-optimizer/internal/qa
              desc: the programs stay apart
            - pkg: token-optimizer/internal/optimizer
              desc: the programs stay apart
            - pkg: modernc.org/sqlite
              desc: the issue is the record
        folding-is-pure:
          files: ["**/internal/fold/**", "**/internal/tokens/**", "**/internal/ansi/**", "**/internal/shell/**", "!$test"]
          deny:
            - pkg: os
              desc: folding touches no file and starts no process
            - pkg: syscall
              desc: folding touches no file and starts no process
            - pkg: time
              desc: folding has no clock
            - pkg: token-optimizer/internal/files$
              desc: folding touches no file
            - pkg: token-optimizer/internal/files/private
              desc: folding touches no file
            - pkg: token-optimizer/internal/files/jsonc
              desc: folding touches no file
            - pkg: token-optimizer/internal/host$
              desc: the host's limits are handed to folding as a value
            - pkg: token-optimizer/internal/host/devin
              desc: the host's limits are handed to folding as a value
        imports-point-away-from-the-cli:
          files: ["**/internal/optimizer/**", "!$test"]
          deny:
            - pkg: token-optimizer/internal/optimizer/cli
              desc: only main imports it
  exclusions:
    presets:
      - std-error-handling
