package host

import "testing"

func TestOurHookIsKnownOnEverySystem(t *testing.T) {
	for command, want := range map[string]bool{
		"'/home/ana/.local/bin/token-optimizer' hook || true":        true,
		"'C:/Users/Ana/.local/bin/token-optimizer.exe' hook || true": true,
		`'C:\Users\Ana\.local\bin\token-optimizer.exe' hook`:         true,
		"~/.local/bin/token-optimizer.exe hook":                      true,
		"token-optimizer hook claude || true":                        true,
		"token-optimizer.sh hook":                                    false,
		"token-optimizer.exe hook; audit":                            false,
	} {
		if isOurs(command) != want {
			t.Errorf("%s: want %t", command, want)
		}
	}
}
