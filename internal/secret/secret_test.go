package secret_test

import (
	"bytes"
	"encoding/base64"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"token-optimizer/internal/secret"
)

func TestCredentialsAreMasked(t *testing.T) {
	const made, hexKey = "Xk9mQ2" + "vLp7wZ", "7c41e9a05b3d82f6" + "19c0d4e7a2b8f35d"
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	// The credential stands between « and ».
	for _, marked := range []string{
		"API_KEY=«FAKE456»",
		"stub --password=«FAKE123» --verbose",
		"TOKEN=«FAKE789»\nnext line",
		"POSTGRES_PASSWORD=«postgres»",
		"POSTGRES_PASSWORD=«mysecretpassword»",
		"DB_PASSWORD=«password»",
		"DB_PASSWORD=«FAKE&1=2:3»",
		"DB_PASSWORD=«x&FAKE123»",
		"JWT_SECRET=«madeupvalue»",
		"db:\n  password: «swordfish»\n",
		"spring.datasource.password=«swordfish»",
		"connecting with password=«FAKE123», user=ilse",
		"connecting with token=«FAKE123» user=ilse",
		"api_key: «FAKE456»",
		`{"token": "«FAKE789»"}`,
		`{"user":"ilse","password":"«swordfish»"}`,
		`login(password="«FAKE\"123»")`,
		`passphrase = "«tide lantern quince»"`,
		"password: «secret»",
		"password: «tide-lantern-quince»",
		"GITHUB_TOKEN=«FAKEVALUE»",
		"token: «FAKE789»",
		"token=«abcdefghijklmnopqrstuvwxyz»",
		"{User:ilse Password:«FAKE123»}",
		"Authorization: Bearer «madeup»",
		"tls.key: «" + base64.StdEncoding.EncodeToString([]byte("-----BEGIN OPENSSH PRIVATE"+" KEY-----\nFAKE")) + "»",
		"<password>«FAKE&1=2»</password>",
		"-----BEGIN PRIVATE" + " KEY-----«\nFAKE\n»-----END",
		"Server=a;Password=«FAKE:1&2»;Port=1",
		"password = «k9:Tq=2&zB7(x»",
		"GET /in?password=«FAKE123»&next=1",
		"ENV DB_PASSWORD «FAKE123»",
		"CREATE USER a IDENTIFIED BY '«FAKE123»';",
		"ALTER ROLE a PASSWORD '«FAKE123»';",
		"sshpass -p «FAKE123» ssh a",
		"Authorization: Bearer «FAKE123»",
		"Authorization: Bearer «made-up-value-of-some-length»",
		"https://ilse:«FAKE@123»@forge.example/a",
		"amqp://guest:«guest»@queue",
		`<add key="DbPassword" value="«FAKE123»"/>`,
		"«ghp" + "_" + strings.Repeat("a", 36) + "»",
		"postgres://app:«" + made[:6] + "/" + made[6:10] + "»@db/x",
		"postgres://app:«/" + made + "»@db/x",
		"postgres://app:«12/" + made + "»@db/x",
		"https://ilse:«quince/12»@forge.example/a",
		"mysql://root:«$uper5ecret9»@db/x",
		"DB_PASSWORD=«$ummer2024»",
		"app:«" + made + "»@tcp(db:3306)/shop",
		`sql.Open("mysql", "app1:«swordfish»@unix(/run/db.sock)/shop")`,
		"jdbc:oracle:thin:scott/«" + made + "»@db:1521:x",
		"sqlplus -S scott/«swordfish»@db",
		"define( 'DB_PASSWORD', '«" + made + "»' );",
		`props.put("password", "«swordfish»")`,
		`os.Setenv("DB_PASSWORD", "«` + made + `»")`,
		`os.getenv("DB_PASSWORD", "«FAKE123»")`,
		`req.Header.Set("X-Api-Key", "«` + made + made + `»")`,
		`{"log":"put(\"password\", \"«FAKE123»\")"}`,
		"store(ctx, 'password',\n  '«" + made + "»')",
		`["redis-server", "--requirepass", "«swordfish»"]`,
		`var password string = "«` + made + `»"`,
		`char password[] = "«swordfish»";`,
		`Dim password As String = "«swordfish»"`,
		`DECLARE @password VARCHAR(20) = '«swordfish»'`,
		`const PASSWORD: &'static str = "«swordfish»";`,
		`password: Optional[str] = "«swordfish»"`,
		"API_KEY ?= «" + made + made + "»",
		"DB_PASSWORD ?= «swordfish»",
		"API_KEY ::= «FAKE456»",
		`password ||= "«swordfish»"`,
		`password <- "«swordfish»"`,
		"DB_PASSWORD=«john.doe1985»",
		"DB_PASSWORD=«john.doe»",
		"password: «john.doe1985»",
		"DB_PW=«" + made + "»",
		`{"adminPw": "«swordfish»"}`,
		"rootpw «FAKE123»",
		"docker login -u bob -p «" + made + "»",
		"helm registry login r.example -u bob -p '«swordfish»'",
		"redis-cli -h cache -a «swordfish» ping",
		"redis-server --requirepass «swordfish»",
		"masterauth «FAKE123»",
		"sqlcmd -S db -U sa -P «FAKE123»",
		".dockerconfigjson: «" + encoded("{\n\t\"auths\": {\"r.example\": {\"auth\": \"FAKE\"}}}") + "»",
		"config: «" + encoded(`{"auths":{"r.example":{"auth":"FAKE"}}}`) + "»",
		`"primaryKey": "«` + encoded(made+made+made[:8]) + `»",`,
		`"secondaryKey": "«` + encoded(made+made+made[:8]) + `»",`,
		"login «" + encoded("123456789012345678") + ".GaB3c_." + made + made + made + "» ok",
		"«oy" + "2" + strings.Repeat("k3vq", 10) + "abc»",
		"/run/secrets/db_password:«" + made + "»",
		"12:00:01 password: «swordfish»",
		"secret: «tide-lantern-1985»",
		`password => "«BlueHarbour»",`,
		"Array\n(\n    [password] => «swordfish»\n)",
		"[db_pass] => «FAKE&1=2»",
		"[password:App\\Db:private] => «FAKE123»",
		"[api_key] => «FAKE456»",
		"[\"password\":protected]=>\n  string(9) \"«swordfish»\"",
		`config[:password] = "«swordfish»"`,
		`psk="«swordfish»"`,
		`psk="«Tide Lantern Quince»"`,
		"psk=«FAKE123»",
		"PresharedKey = «" + made + made + "»",
		`connect(process.env.DB_PASSWORD || "«swordfish»")`,
		`process.env.JWT_SECRET ?? '«madeupvalue»'`,
		`ENV["DB_PASSWORD"] || "«swordfish»"`,
		`os.environ.get("DB_PASSWORD") or "«swordfish»"`,
		`getenv('DB_PASSWORD') ?: '«swordfish»'`,
		`env::var("DB_PASSWORD").unwrap_or("«swordfish»".into())`,
		`password: process.env.DB || "«swordfish»",`,
		"${DB_PASSWORD:-«swordfish»}",
		"   S3 Secret Key: «" + hexKey + hexKey + "»",
		"Unseal Key 2: «Qm7Zt2Lx9Rv4Kp8Wn3Bd6Hs1Jf5Yc0Gu/Te8Xa4Nq2Vb»",
		"Root Token: «s.Hv3Qk8Zr1Mx6Tb9Wd2Lp5Nc7»",
		"Your API key is «Rw5Gt8Kc2Xn7Bq4Zm9Ld3Vh6».",
		"   S3 Access Key: «" + hexKey + "»",
		"service_role key: «" + hexKey + "»",
		"Recovery key = «" + made + made + "»",
		"│ Secret Key │ «" + hexKey + "» │",
		"GET https://maps.example/geo?key=«" + hexKey + "»&q=harbour",
		"GET https://maps.example/geo?q=harbour&key=«" + made + made + "» 200",
		`{"key": "«` + made + made + made + `»"}`,
		"-----BEGIN PRIVATE" + " KEY-----«\n" + strings.Repeat(made+made+made+made+"\n", 40) + "»-----END",
		"jwt «" + encoded(`{"alg":"HS256"}`) + "." + strings.Repeat(made, 60) + "." + made + "» ok",
		"a PASSWORD=«FAKE123» and SECRET='«FAKE456»' b",
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		want := marked
		for strings.Contains(want, "«") {
			want = want[:strings.Index(want, "«")] + secret.Mark + want[strings.Index(want, "»")+len("»"):]
		}
		if got := secret.Mask(text); got != want || !secret.Contains([]byte(text)) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestColourHidesNothing(t *testing.T) {
	const text = "API_KEY=FAKE456"
	for i := range len(text) {
		split := text[:i] + "\x1b[38;5;9m\x1b[K" + text[i:]
		if got := secret.Mask(split); got != "API_KEY="+secret.Mark || !secret.Contains([]byte(split)) {
			t.Errorf("%q became %q", split, got)
		}
	}
	if link := "\x1b]8;;https://ilse:FAKE123@forge.example\x1b\\here\x1b]8;;\x1b\\"; !secret.Contains([]byte(link)) {
		t.Error("the password in a hyperlink was missed")
	}
}

func TestACodeMayPartAWordFromACredential(t *testing.T) {
	token := "ghp" + "_" + strings.Repeat("a1", 18)
	for _, code := range []string{"\x1b[20G", "\x1b[1m", "\x1b[3C", "\x1b[G", "\x1b[2;1H", "\x1b[0m\x1b[K", "\x1b7", `\u001b[1m`} {
		for text, want := range map[string]string{
			"Token|" + token:                          "Token%s",
			"a|b Token|" + token + " is|set":          "ab Token%s isset",
			"Token|" + token[:2] + "|" + token[2:]:    "Token%s",
			"id|AK" + "IA" + "Q3ZT7LW2|MV5XK4DR":      "id%s",
			"login ilse|password|FAKE123":             "login ilsepassword%s",
			"header|Bearer|Xk9mQ2" + "vLp7wZXk9mQ2vL": "headerBearer%s",
		} {
			text, want = strings.ReplaceAll(text, "|", code), strings.Replace(want, "%s", secret.Mark, 1)
			if got := secret.Mask(text); got != want || !secret.Contains([]byte(text)) {
				t.Errorf("%q became %q", text, got)
			}
		}
	}
}

func TestSpelledOutColourHidesNothing(t *testing.T) {
	for _, text := range []string{"AK" + "IA" + "Q3ZT7LW2MV5XK4DR", "password=Xk9mQ2" + "vLp7wZ"} {
		want := secret.Mask(`{"log":"` + text + `\n"}`)
		for _, code := range []string{`\u001b[32m`, `\u001B[1;31m\u001B[K`, `\\u001b[0m`, `\x1b(B\x1b[m`, `\033[1m`, `\e[1m`, `\u{1b}[1m`} {
			for i := range len(text) + 1 {
				split := `{"log":"` + text[:i] + code + text[i:] + `\n"}`
				if got := secret.Mask(split); got != want || !secret.Contains([]byte(split)) {
					t.Errorf("%q became %q", split, got)
				}
			}
		}
	}
}

func TestMentionsAreNoCredentials(t *testing.T) {
	data, err := os.ReadFile("testdata/harmless.txt")
	if err != nil {
		t.Fatal(err)
	}
	lines := append(strings.Split(string(data), "\n"), "\x1b[31mtoken\x1b[0m := lexer.Next()", string(data))
	for _, line := range lines {
		for _, text := range []string{line, "src/auth.txt:12:" + line + "\n"} {
			if got := secret.Mask(text); got != text || secret.Contains([]byte(text)) {
				t.Errorf("%.200q became %.200q", text, got)
			}
		}
	}
}

func recordings(t testing.TB) map[string][]byte {
	t.Helper()
	paths, _ := filepath.Glob("../../testdata/corpus/*/std*")
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	all := map[string][]byte{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[path] = data
	}
	return all
}

func TestNoRecordingIsFlagged(t *testing.T) {
	for path, data := range recordings(t) {
		if secret.Contains(data) {
			t.Error(path)
		}
	}
}

func TestPlainTextIsNotCopied(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector, which runs the short tests, makes regexp allocate")
	}
	text, err := os.ReadFile("testdata/harmless.txt")
	if err != nil {
		t.Fatal(err)
	}
	text = append(text, bytes.Repeat([]byte("the tide is high\n"), 1<<18)...)
	secret.Contains(text) // the first call compiles the expressions
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	secret.Contains(text)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > uint64(len(text))/2 {
		t.Errorf("%d bytes were allocated for a text of %d", allocated, len(text))
	}
}

// hostile holds pieces that, repeated, make the scanner look as often and as far as it can.
var hostile = []string{
	"key", "token=", "password=password ", `password="`, "password ", "sk-", "-eyJ", " eyJ.", "://", "://a:", "bearer ", "basic ", ":AA",
	"authorization=", "cookie: a=b; ", "mysql ", "mysql,", " -u a:", "BEGIN PRIVATE" + " KEY-----", "Private-Lines: ", "?sig=", "\x1b[", "\x1b[1ma", "a_key_",
	"sshpass -p$", "token\n", "SG._", `\`, `\e[1`, `\u001b[1ma`, "://a:b/", "@tcp(", "sqlplus a/", "redis-cli ", "pw=", `("password","`, "password:", "password string ",
	"MTA.", "oy2-", ".dockercfg:", "secret:a-", "primaryKey=", "a\x1b[msk-\x1b[m", "pass:", "${pass:-", "pass=a(",
}

func FuzzMask(f *testing.F) {
	for _, piece := range hostile {
		f.Add(piece)
		f.Add(strings.Repeat(piece, 3) + "FAKE123")
	}
	f.Fuzz(func(t *testing.T, text string) {
		masked, found := secret.Mask(text), secret.Contains([]byte(text))
		if found && !strings.Contains(masked, secret.Mark) || !found && masked != text {
			t.Errorf("found is %v, but the text became %q", found, masked)
		}
	})
}

func BenchmarkContains(b *testing.B) {
	all := recordings(b)
	mentions, err := os.ReadFile("testdata/harmless.txt")
	if err != nil {
		b.Fatal(err)
	}
	run := func(name string, piece []byte) {
		text := bytes.Repeat(piece, 8_000_000/len(piece))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				secret.Contains(text)
			}
		})
	}
	for _, name := range []string{"grep-long", "go-test-verbose-pass", "pytest-verbose-pass", "log-json-lines"} {
		run(name, all["../../testdata/corpus/"+name+"/stdout"])
	}
	run("colour", []byte("\x1b[35msrc/tide/table.go\x1b[m:\x1b[32m12\x1b[m:\treturn \x1b[1;31mheight\x1b[m, nil\n"))
	run("mentions", mentions)
	for _, piece := range hostile {
		run("hostile/"+piece, []byte(piece))
	}
}

func TestTextWithTooManyPlacesToCheckCountsAsACredential(t *testing.T) {
	for line, tooMany := range map[string]bool{
		"password = read_password()\n":                  true,
		"GET https://shop.example/cart 200\n":           false,
		"tests/test_cart.py::test_total PASSED [ 5%]\n": false,
		`{"key": "cart:41", "hits": 7}` + "\n":          false,
	} {
		if secret.Contains([]byte(strings.Repeat(line, 100))) {
			t.Errorf("100 lines of %q were flagged", line)
		}
		if got := secret.Contains([]byte(strings.Repeat(line, 21_000))); got != tooMany {
			t.Errorf("21,000 lines of %q: flagged is %v, want %v", line, got, tooMany)
		}
	}
}
