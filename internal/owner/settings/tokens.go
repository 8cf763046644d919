package settings

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"strings"
)

// The variables that hold the tokens, which are never in the file.
const (
	GitHubToken = "GITHUB_TOKEN"
	GhToken     = "GH_TOKEN"
	GiteaToken  = "GITEA_TOKEN"
	DevinToken  = "DEVIN_API_KEY"
)

// Token returns a variable's token, without the line end that a paste leaves.
func Token(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// Token returns the forge's token, and the name of its variable.
func (f Forge) Token() (name, value string, err error) {
	name, value = GitHubToken, cmp.Or(Token(GitHubToken), Token(GhToken))
	if f.Kind == Gitea {
		name, value = GiteaToken, Token(GiteaToken)
	}
	if value == "" {
		err = fmt.Errorf("%s is not set; it needs a token that may write contents, issues and pull requests", name)
	}
	return name, value, err
}

// BasicAuth is a token as git sends it.
func BasicAuth(token string) string {
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
}
