#!/bin/sh
# Stands in PATH under a compiler's name. It runs the real one, and counts its failures in a file beside itself.
here=${0%/*} name=${0##*/} rest=:$PATH:
rest=${rest%%:"$here":*}:${rest#*:"$here":}
rest=${rest#:}
PATH=${rest%:}
case "$name $1" in
"go build" | "go install" | "cargo build") ;;
go\ * | cargo\ *) exec "$name" "$@" ;;
esac
"$name" "$@" && exit
status=$?
echo >>"$here/failures"
exit $status
