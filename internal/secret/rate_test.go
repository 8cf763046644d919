package secret_test

import (
	"bytes"
	"encoding/base64"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"token-optimizer/internal/secret"
)

var (
	sourceTree = flag.String("source", "", "a folder of source code in which to count false alarms")
	sourceExt  = flag.String("ext", ".go", "the extension of its files")
)

// A forge makes up credentials from pieces, so that none stands in this file.
type forge struct{ *rand.Rand }

const (
	digits  = "0123456789"
	hex     = digits + "abcdef"
	upper   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	letters = upper + "abcdefghijklmnopqrstuvwxyz"
	alnum   = letters + digits
	urlSafe = alnum + "-_"
	base64s = alnum + "+/"
)

func (f forge) of(alphabet string, n int) string {
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[f.IntN(len(alphabet))]
	}
	return string(out)
}

func (f forge) pick(choices ...string) string { return choices[f.IntN(len(choices))] }

// A sample is a text, and the part of it that must stay hidden.
type sample struct{ text, hidden string }

// key puts a key that is known by its own looks in a setting that gives no hint.
func (f forge) key(prefix, body string) sample {
	setting := f.pick("%s", "using %s for this call", `{"v":"%s"}`, "x=%s", "| 3 | %s | active |", `"first\n%s\n"`, "['%s']", "<v>%s</v>")
	return sample{fmt.Sprintf(setting, prefix+body), body}
}

func (f forge) in(value string, settings ...string) sample {
	return sample{fmt.Sprintf(f.pick(settings...), value), value}
}

// password is a person's choice or a generator's.
func (f forge) password(symbols string) string {
	word := f.pick("harbour", "Lantern", "quince", "Tidewater", "FAKE")
	return f.pick(word+f.of(digits, 3), word+f.of(symbols, 1)+f.of(digits, 2), f.of(alnum, 12), f.of(alnum+symbols, 16), f.of(hex, 32))
}

func (f forge) opaque() string {
	uuid := strings.Join([]string{f.of(hex, 8), f.of(hex, 4), f.of(hex, 4), f.of(hex, 4), f.of(hex, 12)}, "-")
	return f.pick(f.of(hex, 32), f.of(alnum, 24), f.of(urlSafe, 43), f.of(base64s, 43)+"=", uuid)
}

func (f forge) privateKey() sample {
	label := f.pick("RSA ", "EC ", "OPENSSH ", "ENCRYPTED ", "") + "PRIVATE" + " KEY-----"
	line := f.of(base64s, 64)
	lines := []string{"-----BEGIN " + label, f.of(base64s, 64), line, f.of(base64s, 22) + "==", "-----END " + label}
	return sample{strings.Join(lines, f.pick("\n", "\r\n", `\n`, "\n+", "\n    ", "\ndeploy/id.pem-12-")), line}
}

func kinds(f forge) map[string]func() sample {
	encode := func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }
	return map[string]func() sample{
		"AWS key ID": func() sample { return f.key(f.pick("AK", "AS")+"IA", f.of(upper+"234567", 16)) },
		"AWS secret": func() sample {
			return f.in(f.of(base64s, 40), "aws_secret_access_key = %s", `"SecretAccessKey": "%s",`, "AWS_SECRET_ACCESS_KEY=%s")
		},
		"Google": func() sample { return f.key(f.pick("AI"+"za", "ya"+"29.", "GOC"+"SPX-"), f.of(urlSafe, 35)) },
		"Azure": func() sample {
			return f.in(f.of(alnum, 86), "AccountName=a;AccountKey=%s==;", "https://a.example/b?sv=1&sig=%s%%3D", `"primaryKey": "%s==",`)
		},
		"GitHub": func() sample { return f.key(f.pick("ghp", "gho", "ghs", "github"+"_pat")+"_", f.of(alnum, 36)) },
		"GitLab": func() sample { return f.key(f.pick("glpat", "glrt")+"-", f.of(urlSafe, 20)) },
		"Slack":  func() sample { return f.key("xox"+f.pick("b", "p")+"-"+f.of(digits, 12)+"-", f.of(alnum, 24)) },
		"chat webhook": func() sample {
			return f.key("https://"+f.pick("hooks.slack.com/services/T01/B02/", "discord.com/api/webhooks/1/"), f.of(alnum, 60))
		},
		"Telegram": func() sample { return f.key(f.of(digits, 10)+":AA", f.of(urlSafe, 33)) },
		"registry": func() sample {
			return f.key(f.pick("npm"+"_", "pypi"+"-AgE", "rubygems"+"_", "dckr"+"_pat_"), f.of(alnum, 48))
		},
		"model API":       func() sample { return f.key("sk"+f.pick("-", "-proj-", "-ant-api03-"), f.of(urlSafe, 48)) },
		"other model API": func() sample { return f.key(f.pick("hf", "gsk", "r8")+"_", f.of(letters, 52)) },
		"Stripe":          func() sample { return f.key(f.pick("sk", "rk")+"_live_", f.of(alnum, 24)) },
		"private key":     f.privateKey,
		"JWT": func() sample {
			return f.key(encode(`{"alg":"HS256"}`)+"."+encode(`{"sub":"`+f.of(alnum, 6)+`"}`)+".", f.of(urlSafe, 43))
		},
		"bearer header": func() sample {
			return f.in(f.opaque(), "> Authorization: Bearer %s", "curl -H 'authorization: bearer %s' x", `{"Authorization": "token %s"}`, "X-Api-Key: %s", "Set-Cookie: sid=%s; Path=/")
		},
		"basic header": func() sample {
			return f.in(base64.StdEncoding.EncodeToString([]byte("ilse:"+f.password("!#"))), "Authorization: Basic %s", `"Proxy-Authorization":["Basic %s"]`)
		},
		"password in a URL": func() sample {
			return f.in(f.password("!$*-_.~"), "postgres://app:%s@db.example:5432/x", "origin\thttps://ilse:%s@forge.example/a.git (fetch)", "redis://:%s@cache", "GET /in?user=a&password=%s&x=1")
		},
		"password in a flag": func() sample {
			return f.in(f.password("!#%*-_.@^"), "tool --password=%s -v", "tool --db-password %s --quiet", "tool --password '%s'", "mysql -u root -p%s shop", "curl -u ilse:%s x", "java -Ddb.password=%s App")
		},
		"password in a database address": func() sample {
			return f.in(f.password("!$*-_/"), "postgres://app:%s@db/x", "app:%s@tcp(db:3306)/shop", "jdbc:oracle:thin:scott/%s@db:1521:x")
		},
		"password for a client": func() sample {
			return f.in(f.password("!#%*_.@^"), "docker login -u ilse -p %s r.example", "redis-cli -h cache -a %s ping", "redis-server --requirepass %s", "sqlcmd -U sa -P '%s'")
		},
		"password in code": func() sample {
			return f.in(f.password("!#$%&()*+-./:=?@^_"), "define( 'DB_PASSWORD', '%s' );", `props.put("password", "%s")`, `os.Setenv("DB_PW", "%s")`, `var password string = "%s"`)
		},
		"Discord": func() sample {
			return f.key(encode("1"+f.of(digits, 17+f.IntN(2)))+"."+f.of(urlSafe, 6)+".", f.of(urlSafe, 38))
		},
		"password, bare": func() sample {
			return f.in(f.password("!#$%&()*+-./:=?@^_"), "DB_PASSWORD=%s", "export PGPASSWORD=%s", "  password: %s", "password = %s", "Server=a;Password=%s;", "      - SMTP_PASS=%s", "machine a login b password %s")
		},
		"password, quoted": func() sample {
			return f.in(f.password("!#$%&()*+-./:=?@^_"), `"password": "%s",`, `password = '%s'`, `{\"passwd\":\"%s\"}`, `dbPassword := "%s"`, `'password' => '%s',`,
				"<password>%s</password>", "- name: DB_PASSWORD\n  value: \"%s\"", `password: str = "%s"`, `env["PASSWORD"] = "%s"`)
		},
		"named key or token": func() sample {
			return f.in(f.opaque(), "API_KEY=%s", "client_secret: %s", `"access_token":"%s"`, "token = %s", "//r.example/:_authToken=%s", "--token %s", `apiKey: '%s',`, "SECRET_KEY_BASE=%s", "MAPS_KEY=%s", `"auth": "%s"`)
		},
	}
}

// colour splits text at random places, as a search that highlights its matches does.
func (f forge) colour(text string) string {
	first := f.IntN(len(text))
	last := first + f.IntN(len(text)-first)
	escape := f.pick("\x1b", "\x1b", `\u001b`)
	return text[:first] + escape + "[01;31m" + escape + "[K" + text[first:last] + escape + "(B" + escape + "[m" + text[last:]
}

func TestDetectionRate(t *testing.T) {
	const each, floor = 1000, 0.97
	f := forge{rand.New(rand.NewPCG(3, 4))}
	all := kinds(f)
	var allFound, allHidden int
	for _, kind := range slices.Sorted(maps.Keys(all)) {
		var found, hidden int
		var missed string
		for i := range each {
			s := all[kind]()
			if i%3 == 0 {
				s.text = f.colour(s.text)
			}
			text := f.pick("", "starting\n", "conf/app.txt:12:", "12:00:01 INFO ") + s.text + f.pick("", "\n", "\r\ndone\n")
			if !secret.Contains([]byte(text)) {
				missed = text
				continue
			}
			found++
			if !leaks(secret.Mask(text), s.hidden) {
				hidden++
			}
		}
		t.Logf("%-20s found %4d, masked whole %4d of %d", kind, found, hidden, each)
		if hidden < each*floor {
			t.Errorf("%s: too many get through, such as %q", kind, missed)
		}
		allFound, allHidden = allFound+found, allHidden+hidden
	}
	t.Logf("all: found %d, masked whole %d of %d", allFound, allHidden, each*len(all))
}

// leaks reports whether five characters in a row of hidden can still be read.
func leaks(masked, hidden string) bool {
	for i := 0; i+5 <= len(hidden); i++ {
		if strings.Contains(masked, hidden[i:i+5]) {
			return true
		}
	}
	return false
}

// TestFalseAlarmRate measures what a search for the telling words would print
// in a tree of real source: line by line, and for each folder's result whole.
func TestFalseAlarmRate(t *testing.T) {
	if *sourceTree == "" {
		t.Skip("a measurement: name a folder with -source")
	}
	telling := regexp.MustCompile(`(?i)password|token|secret`)
	results := map[string][]byte{}
	var lines, flaggedLines, searches, flaggedSearches int
	err := filepath.WalkDir(*sourceTree, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) != *sourceExt || strings.Contains(path[len(*sourceTree):], "site-packages") {
			return err
		}
		data, err := os.ReadFile(path)
		number := 0
		for line := range bytes.Lines(data) {
			if number++; !telling.Match(line) {
				continue
			}
			match := fmt.Appendf(nil, "%s:%d:%s", entry.Name(), number, line)
			results[filepath.Dir(path)] = append(results[filepath.Dir(path)], match...)
			if lines++; secret.Contains(match) {
				flaggedLines++
				t.Logf("%.160q", match)
			}
		}
		return err
	})
	if err != nil || lines == 0 {
		t.Fatalf("%d lines read: %v", lines, err)
	}
	for _, result := range results {
		// Anything smaller is printed raw in any case.
		if len(result) >= 1024 {
			if searches++; secret.Contains(result) {
				flaggedSearches++
			}
		}
	}
	t.Logf("flagged %d of %d lines, and %d of %d searches", flaggedLines, lines, flaggedSearches, searches)
	if flaggedLines*100 > lines {
		t.Error("more than 1% of the lines were flagged")
	}
}
