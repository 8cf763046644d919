package history

import (
	"testing"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
)

const commits = `commit 1111111111112222222222223333333333334444 (HEAD -> main)
Merge: aaaaaaa bbbbbbb
Author: Ada Made-Up <ada@example.com>
Date:   Mon Mar 2 10:00:00 2026 +0000

    Mend the shelf

      commit   notes keep their spacing

 shelf.go      |  2 +-

commit 5555555555556666666666667777777777778888
Author: Ada Made-Up <ada@example.com>
Date:   Sun Mar 1 10:00:00 2026 +0100

    Start
`

const blameLines = "^aaaaaaa (Ada (she) 2026-03-01  9) func f(a) {\n^aaaaaaa (Ada (she) 2026-03-01 10) \n" +
	"bbbbbbbb (Bo        2026-03-02 11) \treturn  1\n^aaaaaaa (Ada (she) 2026-03-01 12) }\n"

func fold(lines []text.Line) []text.Line {
	if !Recognise(lines) {
		return lines
	}
	return Fold(lines)
}

func TestLog(t *testing.T) {
	foldtest.Want(t, fold, commits, `[hashes cut to 12 digits; each address given once]
111111111111 (HEAD -> main) Ada Made-Up <ada@example.com> Mon Mar 2 10:00:00 2026 +0000 Merge: aaaaaaa bbbbbbb
 Mend the shelf
   commit   notes keep their spacing
 shelf.go | 2 +-
555555555555 Ada Made-Up Sun Mar 1 10:00:00 2026 +0100
 Start
`)
}

func TestBlame(t *testing.T) {
	foldtest.Want(t, fold, blameLines, "^aaaaaaa lines 9-10 (Ada (she) 2026-03-01):\nfunc f(a) {\n\nbbbbbbbb line 11 (Bo 2026-03-02):\n\treturn  1\n^aaaaaaa line 12:\n}\n")
}

func FuzzFold(f *testing.F) { foldtest.Fuzz(f, fold, commits, blameLines) }
