package secret

// A format is a kind of key that its issuer marks with a prefix.
type format struct {
	prefix   string
	alphabet func(byte) bool
	length   int // of what follows the prefix, at least
}

func issuedClues() []clue {
	upperOrDigit := func(b byte) bool { return isUpper(b) || isDigit(b) }
	dotted := func(b byte) bool { return isKeyChar(b) || b == '.' }
	path := func(b byte) bool { return isKeyChar(b) || b == '/' }
	formats := []format{
		// Clouds and hosting.
		{"AKIA", upperOrDigit, 16}, {"ASIA", upperOrDigit, 16},
		{"AIza", isKeyChar, 30}, {"ya29.", dotted, 20}, {"GOCSPX-", isKeyChar, 20},
		{"dop_v1_", isAlnum, 32}, {"doo_v1_", isAlnum, 32}, {"dapi", isAlnum, 32},
		{"hvs.", isKeyChar, 24}, {"hvb.", isKeyChar, 24}, {"tskey-", isKeyChar, 24},
		{"sbp_", isAlnum, 32}, {"glsa_", isKeyChar, 32}, {"dp.pt.", isAlnum, 32},
		{"AGE-SECRET-KEY-1", upperOrDigit, 32},
		// Forges and trackers.
		{"ghp_", isAlnum, 20}, {"gho_", isAlnum, 20}, {"ghu_", isAlnum, 20}, {"ghs_", isAlnum, 20}, {"ghr_", isAlnum, 20},
		{"github_pat_", isKeyChar, 22},
		{"glpat-", dotted, 20}, {"glrt-", dotted, 20}, {"gldt-", dotted, 20}, {"glptt-", dotted, 20},
		{"glcbt-", dotted, 20},
		{"ATATT3", isTokenChar, 32}, {"ATBB", isAlnum, 28}, {"lin_api_", isAlnum, 32},
		// Chat and mail.
		{"xoxb-", isKeyChar, 10}, {"xoxp-", isKeyChar, 10}, {"xoxa-", isKeyChar, 10}, {"xoxr-", isKeyChar, 10},
		{"xoxs-", isKeyChar, 10}, {"xoxc-", isKeyChar, 10}, {"xoxe-", isKeyChar, 10}, {"xapp-", isKeyChar, 24},
		{"slack.com/services/", path, 32},
		{"discord.com/api/webhooks/", path, 48}, {"discordapp.com/api/webhooks/", path, 48},
		{"SG.", dotted, 60},
		// Package registries.
		{"npm_", isAlnum, 30}, {"pypi-Ag", isKeyChar, 32}, {"rubygems_", isAlnum, 40}, {"dckr_pat_", isKeyChar, 20},
		{"AKCp", isAlnum, 60},
		// Model APIs.
		{"sk-", isKeyChar, 20}, {"hf_", isAlnum, 30}, {"gsk_", isAlnum, 40}, {"xai-", isAlnum, 40},
		{"pplx-", isAlnum, 40}, {"r8_", isAlnum, 32},
		// Payments and shops.
		{"sk_live_", isAlnum, 16}, {"sk_test_", isAlnum, 16}, {"rk_live_", isAlnum, 16}, {"rk_test_", isAlnum, 16},
		{"whsec_", isBase64, 24}, {"shpat_", isAlnum, 32}, {"shpss_", isAlnum, 32},
	}
	clues := make([]clue, 0, len(formats)+1)
	for i := range formats {
		clues = append(clues, clue{text: formats[i].prefix, judge: formats[i].judge})
	}
	return append(clues, clue{text: "oy2", judge: nugetKey})
}

// nugetKey goes by the exact length, since any text in base32 can start as such a key does.
func nugetKey(text []byte, start, body int) span {
	f := format{"oy2", isAlnum, 43}
	if end := body + f.length; end < len(text) && all(text[body:end+1], isAlnum) {
		return span{}
	}
	return f.judge(text, start, body)
}

func (f *format) judge(text []byte, start, body int) span {
	// A prefix of letters alone also turns up inside base64.
	if !startsWord(text, start) || isAlnum(text[body-1]) && at(text, start-1) == '+' {
		return span{}
	}
	// So short a prefix also turns up inside names.
	if len(f.prefix) <= len("sk-") && oneOf(at(text, start-1), "-_") && isAlnum(at(text, start-2)) {
		return span{}
	}
	// Judging a bounded sample keeps a run of prefixes linear.
	const sampled = 64
	sample := text[body:skipAtMost(text, body, sampled, f.alphabet)]
	if len(sample) < f.length || blanked(sample) || wordy(sample) {
		return span{}
	}
	return span{start, skip(text, body, f.alphabet)}
}

// blanked reports whether a key was crossed out, as in documentation.
func blanked(key []byte) bool {
	return all(key, among("xX*.-_#0"))
}

// wordy reports whether key is short words and numbers with marks between
// them, such as the name of a CSS class, a branch or a pod.
func wordy(key []byte) bool {
	const longWord, longNumber = 15, 9
	marks, numbers := 0, 0
	for i := 0; i < len(key); i++ {
		end := skip(key, i, isAlnum)
		part := key[i:end]
		camel := len(part) > 1 && some(part[1:], isUpper) && some(part, isLower)
		if camel || len(part) > longWord {
			return false
		}
		if len(part) >= longNumber && all(part, isDigit) {
			numbers++
		}
		i, marks = end, marks+1
	}
	return marks > 1 && numbers == 0
}
