#!/bin/sh
# Written by devin-owner init: runs the guards on each branch that is pushed.
status=0
while read -r _ commit ref _; do
  case $commit in *[!0]*) ;; *) continue ;; esac # a deletion
  case $ref in refs/heads/*) devin-owner guard --head "$commit" </dev/null || status=1 ;; esac
done
exit "$status"
