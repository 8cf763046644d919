package cmdline

import (
	"regexp"
	"strings"
)

// powerShell holds PowerShell's usual forms, each with its like in a POSIX shell.
var powerShell = []struct {
	form  *regexp.Regexp
	posix string
}{
	{regexp.MustCompile("`\r?\n"), " "},
	{regexp.MustCompile(`(?s)@['"]\r?\n(.*?)\r?\n['"]@`), "\"$$(cat <<'END'\n$1\nEND\n)\""},
	{regexp.MustCompile(`(?i)\$env:(\w+) *= *`), "export $1="},
	{regexp.MustCompile(`(?m)(^|[;|{(]|&&) *& +`), "$1 "},
	{regexp.MustCompile(`(?i)[;\n]\s*if *\((?:\$\?|\$LASTEXITCODE -eq 0)\) *\{([^{}]*?)[;\s]*\}`), " && { $1; }"},
	{regexp.MustCompile(`(?i)[;\n]\s*if *\((?:-not \$\?|\$LASTEXITCODE -ne 0)\) *\{([^{}]*?)[;\s]*\}`), " || { $1; }"},
	{regexp.MustCompile(`(?i)\| *(?:Where|ForEach)-Object *\{[^{}]*\}|\| *Select-String\b`), "| grep "},
	{regexp.MustCompile(`(?i)\| *Select(?:-Object)? -Last\b`), "| tail -n"},
	{regexp.MustCompile(`(?i)\| *Select(?:-Object)? -First\b`), "| head -n"},
	{regexp.MustCompile(`(?i) -(?:Value|Encoding|ItemType|ErrorAction) (?:"[^"]*"|'[^']*'|[^\s;|]+)`), ""},
	{regexp.MustCompile(`(?i)\b(npm|npx|pnpm|yarn|gradlew|mvnw?)\.(?:cmd|bat)\b`), "$1"},
}

var cmdlets = strings.NewReplacer(`\`, "/", "$null", "/dev/null", "$LASTEXITCODE", "$?", "*>", "&>",
	"Set-Location", "cd", "Push-Location", "pushd", "Pop-Location", "popd", "Start-Sleep", "sleep",
	"Remove-Item", "rm", "Copy-Item", "cp", "Move-Item", "mv", "Rename-Item", "mv", "New-Item", "touch",
	"Set-Content", "tee", "Add-Content", "tee", "Out-File", "tee", "Tee-Object", "tee", "Out-Null", "cat >/dev/null",
	"Get-Content", "cat", "Out-String", "cat", "Get-ChildItem", "ls", "Test-Path", "ls", "Select-String", "grep",
	"Write-Host", "echo", "Write-Output", "echo")

// fromPowerShell rewrites a PowerShell line so that it can be parsed like any other.
// One that still does not parse counts as a program that may have done anything.
func fromPowerShell(line string) string {
	for _, p := range powerShell {
		line = p.form.ReplaceAllString(line, p.posix)
	}
	return cmdlets.Replace(line)
}
