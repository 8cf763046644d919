#!/usr/bin/env bash
# Finds the token-optimizer binary beside this script, or builds it from the
# source here, and hands over to its `install` command. Keep to bash 3.2.

# Started by another shell, as in `sh install.sh`.
if [ -z "${BASH_VERSION:-}" ]; then
	case $- in *s*) echo "install.sh: run this script as a file, with bash" >&2 && exit 2 ;; esac
	exec bash "$0" "$@"
fi
set -eu

usage() {
	cat <<'END'
Usage: bash install.sh HOST... [--auto|--after|--manual] [--fold-all] [--qa] [--owner] [--dry-run]
       bash install.sh [HOST...] --uninstall [--purge] [--dry-run]

Installs ~/.local/bin/token-optimizer for each HOST, such as --devin, --claude (Claude Code),
--copilot (Copilot CLI) or --opencode. A choice that you leave out stays as it was.

  --after          add the hooks and plugins that shorten (fold) a result before the model reads it
  --auto           that, and for Devin also the wrapper, which builds before 3000.11.205 need;
                   wrapped commands bypass team and enterprise policy, which we cannot see,
                   so use --after instead if any applies to you
  --manual         remove those hooks, and keep Devin's skill
  --fold-failures  also fold the output of failed commands
  --fold-repeats   leave out lines that the model has seen; on by default in Claude Code and OpenCode
  --fold-all       both; =false turns any of these three off
  --qa             also install devin-qa, with a SessionEnd hook for Devin; =false removes it
  --qa-challenge   that, and send a disputed claim back to the agent, once, before you read it
                   (Devin, Claude Code); =false turns it off
  --owner          also install devin-owner; =false removes it
  --dry-run        show what would change, with the config's diff, and write nothing
  --uninstall      remove what is ours from those hosts, or from all;
                   --purge adds captures, ledger and settings

Examples:
  bash install.sh --devin --after --dry-run
  bash install.sh --devin --after
  bash install.sh --claude --opencode --after
  bash install.sh --uninstall
END
}

refuse() {
	printf 'install.sh: %s\n' "$1" >&2
	exit 2
}

# build PACKAGE... leaves the binaries in $scratch.
build() {
	local version=dev
	if [ -e "$here/.git" ]; then
		version=$(git -C "$here" describe --tags --always --dirty 2>/dev/null) || version=dev
	fi
	echo "Building token-optimizer $version with Go..." >&2
	(
		cd "$here"
		unset GOOS GOARCH
		CGO_ENABLED=0 GOWORK=off go build -trimpath -buildvcs=false \
			-ldflags "-s -w -X token-optimizer/internal/version.release=$version" -o "$scratch/" "$@"
	) || refuse "the build failed, so nothing was changed; a release archive needs no Go"
}

system=$(uname -s)
case $system in
Linux | Darwin) ;;
MINGW* | MSYS* | CYGWIN* | Windows*) refuse "on Windows, unpack a release's zip and run: token-optimizer.exe install --devin --after" ;;
*) refuse "only Linux and macOS are supported, and this is $system" ;;
esac

installed=${HOME:-}/.local/bin
uninstall=false
# The optional programs. An upgrade takes the installed ones along.
packages=(./cmd/token-optimizer)
for extra in qa owner; do
	wanted=false
	if [ -e "$installed/devin-$extra" ]; then wanted=true; fi
	for arg; do
		case $arg in
		"--$extra=false") wanted=false ;;
		"--$extra-"*=false) ;;
		"--$extra" | "--$extra"[=-]*) wanted=true ;;
		esac
	done
	if $wanted; then packages+=("./cmd/devin-$extra"); fi
done
for arg; do
	case $arg in
	-h | --help) usage && exit 0 ;;
	--uninstall) uninstall=true packages=(./cmd/token-optimizer) ;;
	esac
done

[ -f "${BASH_SOURCE[0]:-}" ] || refuse "run this script as a file, in a release archive or a clone"
here=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)

if [ -d "$here/cmd/token-optimizer" ] && command -v go >/dev/null; then
	scratch=$(mktemp -d "${TMPDIR:-/tmp}/token-optimizer.XXXXXX") || refuse "cannot make a folder to build in; set TMPDIR"
	trap 'rm -rf "$scratch"' EXIT
	scratch=$(CDPATH='' cd -- "$scratch" && pwd)
	build "${packages[@]}"
	binary=$scratch/token-optimizer
	hint="set TMPDIR to a folder that allows programs"
elif [ -f "$here/token-optimizer" ]; then
	binary=$here/token-optimizer
	hint="is this the archive for $system on $(uname -m), and is the file executable?"
elif $uninstall && [ -x "$installed/token-optimizer" ] && [ -f "${XDG_CONFIG_HOME:-$HOME/.config}/token-optimizer/install.json" ]; then
	binary=$installed/token-optimizer
	hint="uninstall from a release archive"
elif [ -d "$here/cmd/token-optimizer" ]; then
	refuse "building from source needs Go on PATH; install Go, or use a release archive"
else
	refuse "neither the binary nor its source is in $here; run the script in a release archive or a clone"
fi

"$binary" version >/dev/null 2>&1 || refuse "$binary does not run here; $hint"
"$binary" install ${1+"$@"}
