package tokens_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tiktoken-go/tokenizer"

	"token-optimizer/internal/tokens"
)

var o200k = sync.OnceValues(func() (tokenizer.Codec, error) { return tokenizer.Get(tokenizer.O200kBase) })

func count(t *testing.T, text []byte) int {
	t.Helper()
	codec, err := o200k()
	if err != nil {
		t.Fatal(err)
	}
	n, err := codec.Count(string(text))
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func within(t *testing.T, what string, got, want int, percent float64) {
	t.Helper()
	off := 100 * float64(got-want) / float64(want)
	t.Logf("%-10s %7d for %7d: %+.1f%%", what, got, want, off)
	if math.Abs(off) > percent {
		t.Errorf("%s is off by more than %.0f%%", what, percent)
	}
}

// families returns the recorded output of each family of tools.
func families(t testing.TB) map[string][]byte {
	t.Helper()
	cases, _ := filepath.Glob("../../testdata/corpus/*/case.json")
	if len(cases) == 0 {
		t.Fatal("no recordings")
	}
	read := func(path string) []byte {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	all := map[string][]byte{}
	for _, path := range cases {
		var spec struct{ Family string }
		if err := json.Unmarshal(read(path), &spec); err != nil {
			t.Fatal(err)
		}
		dir := filepath.Dir(path)
		all[spec.Family] = slices.Concat(all[spec.Family], read(dir+"/stdout"), read(dir+"/stderr"))
	}
	return all
}

func TestEstimateIsCloseOnEveryFamily(t *testing.T) {
	all := families(t)
	for _, family := range slices.Sorted(maps.Keys(all)) {
		within(t, family, tokens.Estimate(all[family]), count(t, all[family]), 15)
	}
}

func TestEstimateIsSensibleOnEveryShape(t *testing.T) {
	for name, line := range map[string]string{
		"padding":  "name" + strings.Repeat(" ", 60) + "ready\n",
		"digits":   "1739284650123 42 7 0.0031 2026-03-14\n",
		"rule":     "first part\n" + strings.Repeat("=", 80) + "\nsecond part of it\n",
		"box":      "┌" + strings.Repeat("─", 40) + "┐\n│ harbour │ 12 │\n",
		"marks":    "if (a[i] != b->c) { return &x; }\n",
		"path":     "src/components/harbour/TideTable.test.tsx\n",
		"digest":   "9f2c41d07be3a58866f0c1d94e7ab3520d6c8e17\n",
		"colour":   "\x1b[32mPASSED\x1b[0m\x1b[33m [ 12%]\x1b[0m\n",
		"Russian":  "Не удалось открыть файл настроек: доступ запрещён.\n",
		"Greek":    "Το αρχείο ρυθμίσεων δεν βρέθηκε στον φάκελο.\n",
		"Japanese": "設定ファイルを開けませんでした。もう一度やり直してください。\n",
		"Chinese":  "无法打开配置文件，请检查权限后重试。\n",
		"Korean":   "설정 파일을 열 수 없습니다. 권한을 확인하세요.\n",
	} {
		text := []byte(strings.Repeat(line, 20))
		within(t, name, tokens.Estimate(text), count(t, text), 50)
	}
}

func TestSamplingWeighsEveryPartOfALongText(t *testing.T) {
	prose, numbers := []byte("the tide comes in twice a day\n"), []byte("1,22,333,4,55,6\n")
	const n = 100_000
	want := n / 1000 * (tokens.Estimate(bytes.Repeat(prose, 1000)) + tokens.Estimate(bytes.Repeat(numbers, 1000)))
	within(t, "halves", tokens.Estimate(slices.Concat(bytes.Repeat(prose, n), bytes.Repeat(numbers, n))), want, 2)

	// A period that equals the distance between windows must not fool them.
	period := slices.Concat(bytes.Repeat(prose, 400), bytes.Repeat(numbers, 1000))
	within(t, "periodic", tokens.Estimate(bytes.Repeat(period, 256)), 256*tokens.Estimate(period), 10)
}

func FuzzEstimate(f *testing.F) {
	for _, seed := range []string{"", " ", "a", " \t\n \xff\x1b[1mÉ字 9z--", "\r\r  "} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if n := tokens.Estimate(text); (n == 0) != (len(text) == 0) || n > 2*len(text) {
			t.Fatalf("%d tokens for %d bytes", n, len(text))
		}
	})
}

func BenchmarkEstimate(b *testing.B) {
	sample := families(b)["search"]
	for _, size := range []int{100_000, 500_000, 8_000_000} {
		text := bytes.Repeat(sample, size/len(sample)+1)[:size]
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				tokens.Estimate(text)
			}
		})
	}
}
