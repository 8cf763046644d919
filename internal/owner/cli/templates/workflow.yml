[[if .Actions -]]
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
  pull_request_review:
    types: [submitted]
  schedule:
    - cron: "7 */4 * * *" # for what no event tells: a long session's end, and a failed check
  workflow_dispatch:

# There is no concurrency group: in one, a run for a bot's comment can cancel the run that
# matters. devin-owner locks each issue itself.

permissions: {}

env:
  BASE: [[toml .Trunk]]

jobs:
  step:
    # A review of a fork's pull request gets no secrets, and is not of our work.
    if: >-
      (github.event_name == 'schedule' || github.event.sender.type != 'Bot') &&
      (github.event_name != 'pull_request_review' || github.event.pull_request.head.repo.full_name == github.repository)
[[- template "step" "step"]]

  # Only the two trials jobs run a branch's code. They hold no secret, and can write nothing.
  trials:
[[- template "trials" "step"]]

  resume:
    needs: trials
    if: ${{ !cancelled() && needs.trials.result == 'success' }}
[[- template "step" "resume"]]

  # A reviewer's breakages take a second round.
  trials-again:
[[- template "trials" "resume"]]

  finish:
    needs: trials-again
    if: ${{ !cancelled() && needs.trials-again.result == 'success' }}
[[- template "step" "finish"]]
[[end -]]
