# Written by devin-owner init. It needs the variables DEVIN_OWNER_URL and DEVIN_OWNER_SHA256.
name: devin-owner guard

on: pull_request

permissions:
  contents: read

jobs:
  guard:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
[[- template "install"]]
      - run: devin-owner guard --base "origin/$GITHUB_BASE_REF"
