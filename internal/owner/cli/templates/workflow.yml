# Written by devin-owner init. It needs the secret DEVIN_API_KEY, and two variables:
# DEVIN_OWNER_URL, where a Linux build of devin-owner is, and DEVIN_OWNER_SHA256.
name: devin-owner

on:
  issues:
    types: [opened, reopened, closed, labeled, unlabeled]
  issue_comment:
    types: [created]
  push:
    branches: [ [[toml .Trunk]] ]
  schedule:
    - cron: "7,37 * * * *" # a cloud session does not call back when it ends
  workflow_dispatch:

# There is no concurrency group: in one, a run for a bot's comment can cancel the run that
# matters. devin-owner locks each issue itself.

permissions: {}

env:
  BASE: [[toml .Trunk]]

jobs:
  step:
    if: github.event_name == 'schedule' || github.event.sender.type != 'Bot'
[[- template "step"]]
      - id: look
        run: if compgen -G "$RUNNER_TEMP/trials/*.request.json"; then echo asked=true >> "$GITHUB_OUTPUT"; fi
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.look.outputs.asked }}
        with:
          name: requests
          path: ${{ runner.temp }}/trials
          retention-days: 1
    outputs:
      asked: ${{ steps.look.outputs.asked }}

  # The only job that runs a branch's code. It holds no secret, and can write nothing.
  trials:
    needs: step
    if: ${{ !cancelled() && needs.step.outputs.asked }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
[[- template "install"]]
      # Install here whatever your tests need.
      - uses: actions/download-artifact@v4
        with:
          name: requests
          path: ${{ runner.temp }}/trials
      - run: devin-owner trials "$RUNNER_TEMP/trials"
      - uses: actions/upload-artifact@v4
        with:
          name: results
          path: ${{ runner.temp }}/trials
          retention-days: 1

  resume:
    needs: trials
    if: ${{ !cancelled() && needs.trials.result == 'success' }}
[[- template "step" "results"]]
