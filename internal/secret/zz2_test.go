package secret

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestZY(t *testing.T) {
	files, fl, size := 0, 0, 0
	for _, g := range strings.Fields(os.Getenv("G")) {
		filepath.WalkDir(g, func(f string, e fs.DirEntry, err error) error {
			if err != nil || !e.Type().IsRegular() || strings.Contains(f, "test") || strings.Contains(f, "modernc") {
				return nil
			}
			if i, _ := e.Info(); i.Size() > 2e6 {
				return nil
			}
			b, _ := os.ReadFile(f)
			if bytes.IndexByte(b, 0) >= 0 || !utf8.Valid(b) {
				return nil
			}
			files++
			size += len(b)
			b = withoutColour(b)
			n := 0
			for s := range find(b) {
				n++
				a := max(bytes.LastIndexByte(b[:s.start], '\n')+1, s.start-45)
				e := min(upTo(b, s.end, "\n"), s.end+15)
				fmt.Printf("%s«%.40s»%s\n", strings.TrimLeft(string(b[a:s.start]), " \t"), strings.ReplaceAll(string(b[s.start:s.end]), "\n", "|"), b[s.end:e])
				if n > 2 {
					break
				}
			}
			if n > 0 {
				fl++
			}
			return nil
		})
	}
	fmt.Println("== flagged", fl, "of", files, size>>20, "MB")
}
