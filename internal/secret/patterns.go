package secret

import (
	"encoding/base64"
	"regexp"
	"strings"
)

// A pattern is a kind of credential that is known by its form or its place.
type pattern struct {
	// keywords are separated by "|".
	keywords string
	// expr must match from the keyword on, and before, if set, up to it. The
	// credential runs from the first group that matched to the last.
	expr, before string
	// word is set where the keyword must start a word.
	word bool
	// needs, if set, must follow before the next space. It spares expr a keyword that is common.
	needs string
	// valid, if set, has the last say.
	valid func(credential string) bool
}

func (p pattern) finder() finder {
	ahead, behind := lazy(`^(?:`+p.expr+`)`), lazy(`(?:`+p.before+`)$`)
	return func(before, after string) (span, bool) {
		if p.word && !startsWord(before) || !beforeSpace(after, p.needs) {
			return span{}, false
		}
		groups := ahead().FindStringSubmatchIndex(after)
		if groups == nil {
			return span{}, true
		}
		found := span{}.with(groups, len(before))
		if p.before != "" {
			if groups = behind().FindStringSubmatchIndex(before); groups == nil {
				return span{}, true
			}
			found = found.with(groups, 0)
		}
		if p.valid != nil && !p.valid((before + after)[found.start:found.end]) {
			return span{}, true
		}
		return span{found.start - len(before), found.end - len(before)}, true
	}
}

func beforeSpace(text, part string) bool {
	head, _, found := strings.Cut(text, part)
	return found && !strings.ContainsAny(head, " \n")
}

// with widens s to cover the groups of a match, which start at offset.
func (s span) with(groups []int, offset int) span {
	for i := 2; i < len(groups); i += 2 {
		switch start, end := groups[i]+offset, groups[i+1]+offset; {
		case groups[i] < 0:
		case s == span{}:
			s = span{start, end}
		default:
			s = span{min(s.start, start), max(s.end, end)}
		}
	}
	return s
}

// startsWord reports whether a word can start after text. One can after the
// letters of an escape, as in "\n" or "%3D".
func startsWord(text string) bool {
	back := func(n int) byte { return at(text, len(text)-n) }
	return !isAlnum(back(1)) || back(2) == '\\' || back(3) == '%'
}

// issuedKeys are the keys that their issuer marks with a prefix.
func issuedKeys() []pattern {
	const (
		alnum = `[A-Za-z0-9]`
		// A prefix of letters alone also turns up inside base64, and a short one inside names.
		notInBase64 = `^|[^+]`
		notInName   = `^|[^-_]|(?:^|[^A-Za-z0-9])[-_]`
	)
	var all []pattern
	for _, key := range [...]struct{ prefixes, body, before string }{
		// Clouds and hosting.
		{"AKIA|ASIA", `[A-Z0-9]{16,}`, notInBase64},
		{"AIza", `[\w-]{30,}`, notInBase64},
		{"ya29.|GOCSPX-|tskey-|hvs.|hvb.|sb_secret_", `[\w.-]{20,}`, ""},
		{"dop_v1_|doo_v1_|sbp_|dp.pt.|glsa_|AGE-SECRET-KEY-1", `\w{32,}`, ""},
		// Forges and trackers.
		{"ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", `\w{20,}`, ""},
		{"glpat-|glrt-|gldt-|glptt-|glcbt-", `[\w.-]{20,}`, ""},
		{"ATATT3", `[\w+/=.~-]{32,}`, notInBase64},
		{"ATBB|dapi|AKCp|lin_api_", alnum + `{28,}`, notInBase64},
		// Chat and mail.
		{"xoxb-|xoxp-|xoxa-|xoxr-|xoxs-|xoxc-|xoxe-|xapp-", `[\w-]{10,}`, ""},
		{"slack.com/services/|discord.com/api/webhooks/|discordapp.com/api/webhooks/", `[\w/-]{32,}`, ""},
		{"SG.", `[\w.-]{60,}`, notInName},
		// Package registries. Any text in base32 can start as a NuGet key does, so its length is exact.
		{"npm_|rubygems_", alnum + `{30,}`, ""},
		{"pypi-Ag|dckr_pat_", `[\w-]{20,}`, ""},
		{"oy2", alnum + `{43}\b`, notInName},
		// Model APIs.
		{"sk-", `[\w-]{20,}`, notInName},
		{"hf_|r8_|gsk_|xai-|pplx-", alnum + `{30,}`, notInName},
		// Payments and shops.
		{"sk_live_|sk_test_|rk_live_|rk_test_|shpat_|shpss_", alnum + `{16,}`, ""},
		{"whsec_", `[A-Za-z0-9+/=]{24,}`, ""},
	} {
		prefix := `(?:` + strings.ReplaceAll(regexp.QuoteMeta(key.prefixes), `\|`, "|") + `)`
		all = append(all, pattern{keywords: key.prefixes, expr: `(` + prefix + key.body + `)`, before: key.before, word: true, valid: filledInKey})
	}
	return all
}

// filledInKey refuses a key that documentation has crossed out, and a name that only starts like one.
func filledInKey(key string) bool { return !blanked(key[len(key)*2/3:]) && !isSlug(key) }

// Pieces of the patterns below.
const (
	base64Char = `[A-Za-z0-9+/=]`
	tokenChar  = `[\w+/=.~-]`
	urlChar    = "[^\\s\\\\\"'`]"
	hostChar   = "[^\\s\\\\\"'`/]"
	// options are a command's first arguments, and argument is one more, with or without quotes.
	options  = `(?: [^\s|&]\S*){0,10}?`
	argument = `(?:'([^'\n]+)'|"([^"\n]+)"|([^\s'"|&>-][^\s'"]*))`
)

func patterns() []pattern {
	flag := func(letter, commands string) pattern {
		return pattern{keywords: commands, expr: `(?:` + commands + `)` + options + ` -` + letter + `[ =]*` + argument, word: true, valid: usable}
	}
	return []pattern{
		// A private key's first line in the middle of another, as in code that
		// parses keys, is no credential unless a body follows.
		{keywords: "PRIVATE KEY", before: `(?:^|[\r\n])[-+ ]*BEGIN [A-Z0-9 ]*`, expr: `PRIVATE KEY(?: BLOCK)? ?-{4,}([\r\n](?s:.*?))(?:----|$)`},
		{keywords: "PRIVATE KEY", before: `BEGIN [A-Z0-9 ]*`, expr: `PRIVATE KEY(?: BLOCK)? ?-{4,}((?s:.*?))(?:----|$)`, valid: holdsKeyBody},
		{keywords: "Private-Lines: ", expr: `Private-Lines: (\d(?s:.*?))(?:Private-MAC|$)`},
		// A PEM block, and Docker's logins, in base64, as Kubernetes keeps them.
		{keywords: "LS0tLS1CRUdJTi", expr: `(` + base64Char + `{36,})`, valid: decodesTo("PRIVATE KEY")},
		{keywords: "eyJhdXRocyI6", expr: `(` + base64Char + `{40,})`},
		{keywords: ".dockerconfigjson|.dockercfg", expr: `\.\w+[\\"' ]*[:=][\\"' ]*(e[yw]` + base64Char + `{38,})`},

		// A JWT, a Telegram bot's token, and a Discord bot's.
		{keywords: "eyJ", needs: ".", expr: `(eyJ[\w-]{9,}(?:\.(?:[\w-]{3,}\.[\w.-]*|[\w-]*\.[\w.-]+|[\w-]{100,}$)))`, word: true},
		{keywords: ":AA", before: `(\d{8,})`, expr: `(:AA[\w-]{31,34})(?:[^\w-]|$)`},
		{keywords: numbersInBase64(), needs: ".", expr: `([A-Za-z0-9]{23,27}\.[\w-]{6}\.[\w-]{27,})`, word: true, valid: isDiscordToken},

		// HTTP headers. After a known scheme even a plain word counts, unless a sentence goes on.
		{keywords: "bearer ", expr: `(?i:bearer) +(` + tokenChar + `{8,})`, word: true, valid: func(v string) bool { return (mixed(v) || random(v)) && usable(v) }},
		{keywords: "basic ", expr: `(?i:basic) (` + base64Char + `{8,})`, valid: isLogin},
		{keywords: "authorization", expr: `\w{13}["'\\\] ]*[:=,]["'\\ \[]*(?:[\w-]{1,15} )?(` + tokenChar + `{16,})`, valid: func(v string) bool { return random(v) && usable(v) }},
		{keywords: "authorization", expr: `\w{13}["'\\\] ]*[:=,]["'\\ \[]*(?i:bearer|basic|token) (?:([a-z.-]{6,})(?:[^\w .-]|$)|(` + tokenChar + `{5,}\d` + tokenChar + `*))`, valid: usable},
		{keywords: "cookie: ", expr: `\w+: ((?:[\w.-]+=[\w+/=.~%-]*(?:; )?)+)`, valid: holdsRandomValue},

		// A sentence, or a numbered label, that hands over a key.
		{keywords: "key is|token is|secret is|password is|key 1:|key 2:|key 3:|key 4:|key 5:", expr: `\w+ \w+:? +["'` + "`" + `]?([\w+/=.~-]*[\w=])`, valid: machineMade},

		// Addresses. A password with a slash has to be told from host:port/path@version.
		{keywords: "://", needs: "@", expr: `://[^\s\\"'/:?,\[]*:(` + hostChar + `+)@`, valid: filledIn},
		{keywords: "://", needs: "@", expr: `://([\w-]{16,}(?::` + hostChar + `*)?)@`, valid: func(v string) bool { user, _, _ := strings.Cut(v, ":"); return random(user) }},
		{keywords: "://", needs: "@", expr: `://[\w.-]*:([^\s\\"'/:@]*/[^\s\\"':@]*)@[A-Za-z0-9]`, valid: isSlashedPassword},
		{keywords: "@tcp(|@tcp4(|@tcp6(|@unix(|@cloudsql(", before: `[A-Za-z_-]\d*:([^\s\\"':]+)`, expr: `@\w+\([^\s()]*\)`, valid: filledIn},
		{keywords: "jdbc:oracle:|sqlplus |expdp |impdp ", expr: `(?:jdbc:oracle:\w+:|\w+ (?:-\w )*)[\w-]+/(` + urlChar + `+)@`, valid: filledIn},
		{keywords: "sig=|signature=", before: `[?&-]`, expr: `\w+=([\w%+/-]{16,})`, valid: random},

		// Commands. Tools other than curl take user:group after -u.
		{keywords: "curl ", expr: `curl[^\n]*? (?:-u|--user) ["']?[\w.@-]*:([^\s"']+)`, valid: usable},
		{keywords: "mysql|mariadb", expr: `[a-z]+` + options + ` -p` + argument, word: true, valid: usable},
		{keywords: "identified by ", expr: `\w+ \w+ '([^'\n]+)'`, valid: usable},
		flag("p", "sshpass|docker login|podman login|buildah login|skopeo login|nerdctl login|oras login|registry login"),
		flag("p", "az login|acr login|oc login|cf login|mongosh|mongodump|mongorestore"),
		flag("a", "redis-cli|valkey-cli|redis-benchmark"),
		flag("w", "ldapsearch|ldapadd|ldapmodify"),
		flag("P", "sqlcmd|mosquitto_pub|mosquitto_sub"), //nolint:misspell // the programs' names
	}
}

// usable reports whether what stands in a password's place can be one.
func usable(value string) bool { return len(value) >= minValue && filledIn(value) }

func filledIn(value string) bool { return !placeholder(value) && !isStockWord(value) }

func isSlashedPassword(value string) bool {
	port, _, _ := strings.Cut(value, "/")
	isPort := port != "" && all(port, isDigit) || strings.EqualFold(port, "port")
	isPath := strings.HasSuffix(value, "/") && !mixed(port) || strings.ContainsAny(value, ".,{%<")
	return !placeholder(value) && (generated(value) || mixed(value) && !isPort && !isPath)
}

func holdsKeyBody(body string) bool {
	for run := range strings.FieldsFuncSeq(body, func(r rune) bool { return r > 'z' || !isAlnum(byte(r)) && r != '+' && r != '/' }) {
		if random(run) || strings.Contains(run, "MII") {
			return true
		}
	}
	return false
}

func holdsRandomValue(cookies string) bool {
	for cookie := range strings.SplitSeq(cookies, "; ") {
		if _, value, _ := strings.Cut(cookie, "="); random(value) {
			return true
		}
	}
	return false
}

// decode returns as much of the start of text as is base64.
func decode(text string) string {
	data, _ := base64.RawStdEncoding.DecodeString(text[:len(text)-len(text)%4])
	return string(data)
}

func decodesTo(part string) func(string) bool {
	return func(text string) bool { return strings.Contains(decode(text), part) }
}

// isLogin reports whether text is user:password in base64.
func isLogin(text string) bool {
	login, err := base64.StdEncoding.DecodeString(text)
	printable := all(string(login), func(b byte) bool { return b >= ' ' && b <= '~' })
	return err == nil && printable && strings.Contains(string(login), ":")
}

// isDiscordToken checks that the first part is the bot's number.
func isDiscordToken(token string) bool { return all(decode(token[:20]), isDigit) && filledInKey(token) }

// numbersInBase64 lists the ways in which a long number can start in base64.
func numbersInBase64() string {
	var starts []string
	for n := byte(10); n < 100; n++ {
		starts = append(starts, base64.StdEncoding.EncodeToString([]byte{'0' + n/10, '0' + n%10, '0'})[:3])
	}
	return strings.Join(starts, "|")
}
