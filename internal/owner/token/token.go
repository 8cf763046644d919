// Package token holds the coordinator's credentials, and keeps them from
// agents, tests, logs and comments.
package token

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/secret"
)

// The variables that hold the tokens.
const (
	GitHub = "GITHUB_TOKEN"
	Gh     = "GH_TOKEN"
	Gitea  = "GITEA_TOKEN"
	Devin  = "DEVIN_API_KEY"
)

// shortest keeps a placeholder, such as "x", from being cut out of every word.
const shortest = 8

// Get returns a variable's token, without the line end that a paste leaves.
func Get(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// ForForge returns the token for a kind of forge, and the name of its variable.
func ForForge(kind string) (name, value string, err error) {
	name, value = GitHub, cmp.Or(Get(GitHub), Get(Gh))
	if kind == settings.Gitea {
		name, value = Gitea, Get(Gitea)
	}
	if value == "" {
		err = fmt.Errorf("%s is not set; it needs a token that may write contents, issues and pull requests", name)
	}
	return name, value, err
}

// Basic is a token as git sends it.
func Basic(value string) string {
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + value))
}

// Redact takes our own tokens out of a text.
func Redact(text string) string {
	for _, name := range []string{GitHub, Gh, Gitea, Devin} {
		if value := Get(name); len(value) >= shortest {
			text = strings.NewReplacer(value, secret.Mark, Basic(value), secret.Mark).Replace(text)
		}
	}
	return text
}

// Environ is the environment for agents and tests. It lacks every variable that holds a token, under any name.
func Environ() []string {
	return slices.DeleteFunc(prove.Environ(), func(pair string) bool { return Redact(pair) != pair })
}
