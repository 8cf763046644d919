[[if eq .Forge "github" -]]
# Written by devin-owner init. It needs the variables DEVIN_OWNER_URL and DEVIN_OWNER_SHA256.
name: devin-owner guard

on: pull_request

permissions:
  contents: read

jobs:
  guard:
    # A fork's pull request gets no variables, and must not fail for that.
    if: vars.DEVIN_OWNER_URL != '' && vars.DEVIN_OWNER_SHA256 != ''
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
[[- template "install"]]
      - run: devin-owner guard --base "origin/$GITHUB_BASE_REF"
[[end -]]
