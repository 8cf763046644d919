#!/usr/bin/env bash
# Builds the release archives and their checksums. Keep to bash 3.2.

# Started by another shell, as in `sh release.sh`.
if [ -z "${BASH_VERSION:-}" ]; then
	case $- in *s*) echo "release.sh: run this script as a file, with bash" >&2 && exit 2 ;; esac
	exec bash "$0" "$@"
fi
set -euo pipefail

usage() {
	cat <<'END'
Usage: bash scripts/release.sh [--version VERSION] [--out FOLDER] [OS/ARCH...]

Writes token-optimizer_VERSION_OS_ARCH.tar.gz for each target, or a .zip for
Windows, and checksums.txt.

  --version  default: what git describe says, or dev
  --out      default: dist, in the project
  OS/ARCH    linux, darwin or windows, with amd64 or arm64; default: all six

Examples:
  bash scripts/release.sh --version v1.0.0
  bash scripts/release.sh --out /tmp/archives darwin/arm64
END
}

refuse() {
	printf 'release.sh: %s\n' "$1" >&2
	exit 2
}

# unlink_absent PAGE turns each link to a file that is not shipped into plain text.
unlink_absent() {
	local rest text='' link target pattern='\[([^][]*)\]\(([^():# ]+)(#[^()]*)?\)'
	while IFS= read -r rest || [ -n "$rest" ]; do
		while [[ $rest =~ $pattern ]]; do
			link=${BASH_REMATCH[0]} target=${BASH_REMATCH[2]}
			text+=${rest%%"$link"*}
			rest=${rest#*"$link"}
			if [ -e "${1%/*}/$target" ]; then text+=$link; else text+=${BASH_REMATCH[1]}; fi
		done
		text+=$rest$'\n'
	done <"$1"
	printf %s "$text" >"$1"
}

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
out=$root/dist
version=
targets=
while [ $# -gt 0 ]; do
	case $1 in
	-h | --help) usage && exit 0 ;;
	--version | --out)
		[ -n "${2:-}" ] || refuse "$1 needs a value"
		if [ "$1" = --out ]; then out=$2; else version=$2; fi
		shift
		;;
	linux/amd64 | linux/arm64 | darwin/amd64 | darwin/arm64 | windows/amd64 | windows/arm64) targets="$targets $1" ;;
	*) refuse "'$1' is no option or target; see 'bash scripts/release.sh --help'" ;;
	esac
	shift
done
if [ -z "$version" ] && [ -e "$root/.git" ]; then
	version=$(git -C "$root" describe --tags --always --dirty 2>/dev/null) || version=
fi
version=${version:-dev}
case $version in
*[!A-Za-z0-9._+-]*) refuse "the version '$version' goes in file names; use letters, digits and . _ + -" ;;
esac
command -v go >/dev/null || refuse "Go is not on PATH"
targets=${targets:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64}
case $targets in *windows*) command -v zip >/dev/null || refuse "the archives for Windows need zip on PATH" ;; esac

mkdir -p -- "$out"
out=$(CDPATH='' cd -- "$out" && pwd)
stage=$(mktemp -d "$out/.stage.XXXXXX")
trap 'rm -rf "$stage"' EXIT
umask 022
shopt -s nullglob

# The builder's user name has no place in an archive.
case $(tar --version) in
*GNU*) anonymous=(--owner=0 --group=0 --numeric-owner) ;;
*) anonymous=(--uid 0 --gid 0 --numeric-owner) ;;
esac

cd "$root"
for target in $targets; do
	name=token-optimizer_${version}_${target%/*}_${target#*/}
	mkdir -p "$stage/$name/skills"
	programs=(./cmd/token-optimizer ./cmd/devin-qa)
	if [ "${target%/*}" != windows ]; then
		programs+=(./cmd/devin-owner)
		cp install.sh "$stage/$name/"
	fi
	GOOS=${target%/*} GOARCH=${target#*/} CGO_ENABLED=0 GOWORK=off go build -trimpath -buildvcs=false \
		-ldflags "-s -w -X token-optimizer/internal/version.release=$version" \
		-o "$stage/$name/" "${programs[@]}"
	cp -R LICENSE ./*.md docs "$stage/$name/"
	cp -R skills/hosted "$stage/$name/skills/"
	for page in ./*.md docs/*.md; do unlink_absent "$stage/$name/$page"; done
	if [ "${target%/*}" = windows ]; then
		(cd "$stage" && zip -qrX "$name.zip" "$name")
	else
		COPYFILE_DISABLE=1 tar "${anonymous[@]}" -C "$stage" -czf "$stage/$name.tar.gz" "$name"
	fi
done

cd "$stage"
if command -v sha256sum >/dev/null; then sum=(sha256sum); else sum=(shasum -a 256); fi
"${sum[@]}" -- *.tar.gz *.zip >checksums.txt
for file in *.tar.gz *.zip checksums.txt; do
	mv -f "$file" "$out/"
	echo "$out/$file"
done
