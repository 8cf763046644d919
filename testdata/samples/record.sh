#!/usr/bin/env bash
# Records testdata/corpus again from the sample programs beside this script.
#
#   testdata/samples/record.sh [GROUP...]
#
# It needs Debian 12, jq and each group's tools on PATH, and no network: package
# managers, docker and kubectl talk to tools/mock.py on loopback. A case keeps its
# labels (task, must_keep, verbatim); `go test ./tools/savings` names any that
# the new recording no longer bears out.
set -euo pipefail

samples=$(cd "$(dirname "$0")" && pwd)
corpus=$samples/../corpus
groups=(js python go ruby rust cpp jvm dotnet shell repository reports mocked)

# As long as /home/dev, which replaces it, so that columns stay aligned.
scratch=$(mktemp -d /tmp/XXXX)
mock_pid='' mock_port=0
trap '[[ -z $mock_pid ]] || kill "$mock_pid"; chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT

# The tools see this environment and no other.
environment=(HOME="$scratch" PATH="$PATH" LANG=C.UTF-8 TZ=UTC RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}"
	DOTNET_ROOT="${DOTNET_ROOT:-}" DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
	DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
	npm_config_update_notifier=false GOTOOLCHAIN=local DENO_NO_UPDATE_CHECK=1 DO_NOT_TRACK=1)

clean() { env -i "${environment[@]}" bash -c "$1" </dev/null; }

# Debian's and Node's own install paths stay; those of this machine's owner go.
scrub() {
	sed -E -e "s#$scratch#/home/dev#g" -e "s#${NODE_MODULES:-/home/dev/node_modules}#/home/dev/node_modules#g" \
		-e "s#(\.\./)+[^ ]*/node_modules/#../node_modules/#g" \
		-e "s#${DOTNET_ROOT:-/usr/share/dotnet}#/usr/share/dotnet#g" -e "s#$HOME/#/home/dev/#g" \
		-e "s#127\.0\.0\.1:$mock_port#packages.example.test#g" \
		-e "s# $(id -un) +$(id -gn) # dev dev #" -e "s#\b$(hostname)\b#devbox#g"
}

# enter SAMPLE NAME [KIND] copies a sample to the project NAME, and generates the sources of KIND.
enter() {
	mkdir -p "$scratch/$2"
	cd "$scratch/$2"
	[[ -z $1 ]] || cp -R "$samples/$1/." .
	[[ -z ${3:-} ]] || clean "python3 '$samples/tools/workspace.py' $3"
}

# tool NAME COMMAND names the tool of the cases that follow, with the version that COMMAND prints.
tool() { version="$1 $(clean "$2" 2>&1 | grep -Eo '[0-9]+(\.[0-9]+)+' | sed -n 1p)"; }

# record CASE FAMILY COMMAND
record() {
	local dir=$corpus/$1 status=0 labels='{}'
	mkdir -p "$dir"
	clean "$3" >"$scratch/.stdout" 2>"$scratch/.stderr" || status=$?
	scrub <"$scratch/.stdout" >"$dir/stdout"
	scrub <"$scratch/.stderr" >"$dir/stderr"
	[[ ! -f $dir/case.json ]] || labels=$(cat "$dir/case.json")
	jq --arg command "$3" --argjson exit "$status" --arg family "$2" --arg version "$version" \
		'{format: 1, $command, $exit, $family, tool_version: $version, task: "", must_keep: []} + del(.command, .exit, .family, .tool_version)' \
		<<<"$labels" >"$dir/case.json"
	echo "$1: exit $status, $(cat "$dir/stdout" "$dir/stderr" | wc -c) bytes"
}

# NODE_MODULES is a node_modules folder with mocha, jest, vitest, @playwright/test, bun,
# vite, eslint, prettier, typescript, yarn and pnpm.
record_js() {
	enter js tidewatch javascript
	ln -s "${NODE_MODULES:?name a node_modules folder that holds the JavaScript tools}" node_modules
	tool mocha 'mocha --version'
	record mocha-pass test 'npx mocha spec/heights.spec.js'
	record mocha-fail test 'npm test'
	tool jest 'jest --version'
	record jest-verbose-fail test 'npx jest --verbose'
	tool vitest 'vitest --version'
	record vitest-verbose-fail test 'npx vitest run --dir vitest --reporter=verbose'
	tool node 'node --version'
	record node-test-tap-pass test 'node --test node/heights.test.js'
	record node-test-spec-fail test 'node --test --test-reporter=spec node'
	tool playwright 'playwright --version'
	record playwright-fail test 'npx playwright test -c playwright'
	tool bun 'bun --version'
	record bun-test-fail test 'bun test ./bun'
	tool deno 'deno --version'
	record deno-test-fail test 'deno test -A --no-check --unstable-detect-cjs deno'
	tool eslint 'eslint --version'
	record eslint-problems lint 'eslint legacy'
	tool typescript 'tsc --version'
	record tsc-strict-errors build "tsc --noEmit --strict --typeRoots typed $(echo typed/*)"
	tool vite 'vite --version'
	record vite-build build 'npm run build'
	tool prettier 'prettier --version'
	clean 'prettier --write pages' >/dev/null
	record prettier-write lint 'npx prettier --write pages src'
}

record_python() {
	enter python orchard python
	tool pytest 'pytest --version'
	record pytest-verbose-pass test "python3 -m pytest -v -k 'not bug'"
	record pytest-fail test 'python3 -m pytest'
	tool python 'python3 --version'
	record unittest-verbose-fail test 'python3 -m unittest -v checks'
	tool pylint 'pylint --version'
	record pylint-problems lint 'pylint legacy'
	tool flake8 'flake8 --version'
	record flake8-problems lint 'flake8 legacy'
	tool mypy 'mypy --version'
	record mypy-strict lint 'mypy --strict legacy'
	tool ruff 'ruff --version'
	record ruff-problems lint 'ruff check --select E,F,B legacy'
	tool setuptools "python3 -c 'import setuptools; print(setuptools.__version__)'"
	record setuptools-wheel build 'python3 setup.py bdist_wheel'
}

record_go() {
	enter go ferry
	tool go 'go version'
	record go-test-verbose-pass test 'go test -v -run Price ./...'
	record go-test-verbose-panic test 'go test -v ./...'
	record go-test-json-fail test "go test -json -run 'Price|Child' ./..."
}

record_ruby() {
	enter ruby kiln ruby
	tool rspec 'rspec --version'
	record rspec-documentation-fail test 'rspec --format documentation'
	tool minitest "ruby -rminitest -e 'puts Minitest::VERSION'"
	record minitest-verbose-fail test 'ruby -Ilib test/kiln_test.rb --verbose --seed 4'
	tool rubocop 'rubocop --version'
	record rubocop-offences lint 'rubocop --disable-pending-cops legacy'
}

record_rust() {
	enter rust belfry
	tool cargo 'cargo --version'
	record cargo-test-pass test 'cargo test even'
	record cargo-test-panics test 'cargo test'
	record cargo-test-backtrace test 'env RUST_BACKTRACE=1 cargo test odd_bell'
	record cargo-clippy-warnings lint 'cargo clippy'
	record cargo-check-errors build 'cargo check --features broken'
	tool nextest 'cargo nextest --version'
	record cargo-nextest-fail test 'cargo nextest run --no-fail-fast'
	enter '' wharf crates
	tool cargo 'cargo --version'
	record cargo-build-dependencies build 'cargo build --offline'
}

record_cpp() {
	enter cpp sluice c
	tool cmake 'cmake --version'
	record cmake-configure build 'cmake -S . -B build'
	record cmake-build-make build 'cmake --build build'
	record ctest-fail test 'ctest --test-dir build --output-on-failure'
	tool googletest 'pkg-config --modversion gtest'
	cp build/flow_test "$scratch/bin"
	record gtest-fail test 'flow_test'
	record gtest-pass test "flow_test '--gtest_filter=Heads*:*Flood'"
	tool ninja 'ninja --version'
	clean 'cmake -S . -B fast -G Ninja' >/dev/null
	record ninja-build build 'ninja -C fast gates'
	tool meson 'meson --version'
	clean 'meson setup other && ninja -C other' >/dev/null
	record meson-test-fail test 'meson test -C other --print-errorlogs'
	tool gcc 'gcc --version'
	record make-gcc-link-error build 'make'
	tool clang 'clang --version'
	record clang-template-errors build 'clang++ -std=c++17 -fsyntax-only locks.cpp'
	enter '' weir automake
	clean 'autoreconf -i && ./configure' &>/dev/null
	tool automake 'automake --version'
	record make-recursive build 'make'
}

record_jvm() {
	enter jvm apiary java
	tool javac 'javac --version'
	record javac-errors build "javac -Xlint:all $(echo legacy/*)"
	tool maven 'mvn --version'
	mkdir "$scratch/.m2" .mvn
	cp -RL /usr/share/maven-repo "$scratch/.m2/repository" 2>/dev/null || true # some links dangle
	echo "-Duser.home=$scratch" >.mvn/jvm.config
	record maven-test-fail test 'mvn -B -o test'
	record maven-package-pass build 'mvn -o package -Dtest=JarsTest'
	version='junit 4.13.2'
	record junit-fail test 'java -cp target/classes:target/test-classes:/usr/share/java/junit4.jar org.junit.runner.JUnitCore test.example.apiary.HiveTest'
	version='junit-platform 1.9.2'
	mkdir lib
	cp /usr/share/java/{junit4,hamcrest,junit-vintage-engine,junit-platform-{commons,console,engine,launcher,reporting},opentest4j,picocli}.jar lib
	record junit-console-fail test "java -cp 'target/classes:target/test-classes:lib/*' org.junit.platform.console.ConsoleLauncher --scan-classpath"
	environment+=(GRADLE_USER_HOME="$scratch/.gradle")
	tool gradle 'gradle --version | grep ^Gradle'
	record gradle-test-fail test 'gradle --offline --no-daemon --console=plain test'
}

record_dotnet() {
	enter dotnet windmill csharp
	tool dotnet 'dotnet --version'
	record dotnet-build-errors build 'dotnet build -p:DefineConstants=BROKEN'
	record dotnet-build-warnings build 'dotnet build'
}

record_shell() {
	enter shell streets shell
	tool shellcheck 'shellcheck --version'
	record shellcheck-problems lint "shellcheck $(echo legacy/*)"
	tool bats 'bats --version'
	record bats-fail test 'bats slug.bats'
	tool prove 'prove --version'
	record prove-verbose-fail test 'prove -v t'
	enter '' streets perl
	record prove-files test 'prove many'
}

record_repository() {
	enter '' shipyard repository
	tool git 'git --version'
	record git-status vcs 'git status'
	record git-log vcs 'git log'
	record git-log-stat vcs 'git log --stat -n 6'
	record git-blame vcs 'git blame SERVICES.md'
	record git-diff-long vcs "git diff 'HEAD~6'"
	record git-diff-short verbatim 'git diff services/ballast services/depot'
	record git-clone vcs 'git clone --progress --no-local . ../copy'
	tool grep 'grep --version'
	record grep-matches search 'grep -rn LookupError services/anchor services/cargo services/keel services/pilot'
	record grep-long search 'grep -rn timeout services'
	tool ripgrep 'rg --version'
	record rg-context search "rg -n -C2 --sort path 'RETRY_LIMIT =' services/jetty services/ledger"
	tool findutils 'find --version'
	record find-files listing "find services -name '*.py'"
	tool tree 'tree --version'
	record tree-folders listing 'tree services'
	tool coreutils 'ls --version'
	record du-folders listing 'du -h services'
	record ls-long listing 'ls -l services/anchor/handlers services/anchor/tests services/keel/handlers'
	record cat-source verbatim "cat $(echo services/keel/handlers/*)"
}

record_reports() {
	enter tools parcels
	tool python 'python3 --version'
	record log-text log 'python3 report.py text'
	record log-json-lines log 'python3 report.py requests'
	record log-tracebacks log 'python3 report.py tracebacks'
	record log-progress log 'python3 report.py progress'
	record json-document data 'python3 report.py document'
	record table-boxed data 'python3 report.py table'
}

record_mocked() {
	enter '' mock
	python3 "$samples/tools/mock.py" "$PWD" &
	mock_pid=$!
	until [[ -s port ]]; do
		kill -0 "$mock_pid"
		sleep 0.2
	done
	mock_port=$(cat port)
	local url=http://127.0.0.1:$mock_port manager
	environment+=(npm_config_registry="$url/npm/" YARN_REGISTRY="$url/npm/" YARN_DISABLE_SELF_UPDATE_CHECK=true npm_config_audit=false
		PIP_CONFIG_FILE=/dev/null PIP_INDEX_URL="$url/simple" PIP_DISABLE_PIP_VERSION_CHECK=1
		GOPROXY="$url/go" GOSUMDB=off
		DOCKER_HOST="tcp://127.0.0.1:$mock_port" KUBECONFIG="$scratch/kubeconfig" APT_CONFIG="$scratch/apt/apt.conf")

	for manager in 'npm install --loglevel http' 'yarn add' 'pnpm add'; do
		enter '' "with-${manager%% *}"
		echo '{"name": "workshop", "version": "1.0.0", "private": true}' >package.json
		tool "${manager%% *}" "${manager%% *} --version"
		record "${manager%% *}-add" install "$manager brasscog"
	done

	clean 'python3 -m venv ~/venv && ln -s ~/venv/bin/pip ~/bin/pip'
	tool pip 'pip --version'
	record pip-install install 'pip install brasscog'

	enter '' with-go
	printf 'module example.test/workshop\n\ngo 1.22\n' >go.mod
	printf 'package workshop\n\nimport _ "example.test/brasscog"\n' >workshop.go
	tool go 'go version'
	record go-mod-download install 'go mod tidy'

	# apt and dpkg work in a root of their own, so the machine is left as it was.
	enter '' apt
	mkdir -p etc/apt/{apt.conf.d,preferences.d} var/{cache/apt/archives/partial,lib/apt/lists/partial,lib/dpkg,log/apt}
	touch var/lib/dpkg/status
	echo "deb [trusted=yes] $url/debian ./" >etc/apt/sources.list
	echo "Dir \"$PWD\"; APT::Sandbox::User \"$(id -un)\"; DPkg::Options { \"--root=$PWD\"; \"--log=/dev/null\"; \"--force-not-root\"; };" >apt.conf
	clean 'apt-get update' >/dev/null
	tool apt 'apt-get --version'
	record apt-get-install install 'apt-get install -y brasscog'

	tool docker 'docker --version'
	record docker-ps listing 'docker ps -a'
	record docker-pull install 'docker pull registry.example.test/parcels/router:2.8.1'
	clean "kubectl config set-cluster mock --server=$url && kubectl config set-context mock --cluster=mock && kubectl config use-context mock" >/dev/null
	tool kubectl 'kubectl version --client'
	record kubectl-get-pods listing 'kubectl get pods -o wide'
}

mkdir "$scratch/bin"
environment+=(PATH="$scratch/bin:${NODE_MODULES:+$NODE_MODULES/.bin:}$PATH")
[[ $# -eq 0 ]] || groups=("$@")
for group in "${groups[@]}"; do
	"record_$group"
done
