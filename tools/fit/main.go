// Fit fits the token estimator's weights to o200k on the given files and folders.
// It prints the table for internal/tokens/weights.go, then the error of the
// shipped weights and of the new ones on text that the fit did not see.
//
//	go run ./tools/fit testdata/corpus "$(go env GOROOT)/src/net/http"
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer"

	"token-optimizer/internal/tokens"
)

const (
	// pieceSize is about the size of a result that is worth folding.
	pieceSize = 4 << 10
	// maxPieces keeps one large file from deciding the fit.
	maxPieces = 16
	// heldOutEvery says which files are kept from the fit, to judge it.
	heldOutEvery = 5
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "fit:", err)
		os.Exit(1)
	}
}

func run(roots []string, out io.Writer) error {
	files, err := readFiles(roots)
	if err != nil {
		return err
	}
	if len(files) < heldOutEvery {
		return fmt.Errorf("found %d text files; name files or folders that hold at least %d", len(files), heldOutEvery)
	}
	var seen, heldOut []sample
	for i, samples := range files {
		if (i+1)%heldOutEvery == 0 {
			heldOut = append(heldOut, samples...)
		} else {
			seen = append(seen, samples...)
		}
	}
	terms := tokens.Terms(nil)
	var shipped []float64
	for _, term := range terms {
		shipped = append(shipped, term.Weight)
	}
	fitted := fit(seen, shipped)

	var page bytes.Buffer
	for i, term := range terms {
		fitted[i] = math.Round(fitted[i]*100) / 100 // judged as it would be shipped
		fmt.Fprintf(&page, "%s: {%q, %.2f}, // was %.2f\n", term.Name, term.Name, fitted[i], term.Weight)
	}
	fmt.Fprintf(&page, "\nFitted to %d pieces of text. Error on %d others:\n", len(seen), len(heldOut))
	fmt.Fprintf(&page, "shipped: %s\nfitted:  %s\n", judge(heldOut, shipped), judge(heldOut, fitted))
	_, err = page.WriteTo(out)
	return err
}

// readFiles returns the samples of each file that is text.
func readFiles(roots []string) ([][]sample, error) {
	o200k, err := tokenizer.Get(tokenizer.O200kBase)
	if err != nil {
		return nil, err
	}
	var files [][]sample
	read := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil || !isText(text) {
			return err
		}
		samples, err := samplesOf(text, o200k)
		files = append(files, samples)
		return err
	}
	for _, root := range roots {
		err = errors.Join(err, filepath.WalkDir(root, read))
	}
	return files, err
}

func isText(data []byte) bool { return len(data) > 0 && utf8.Valid(data) && !slices.Contains(data, 0) }

func samplesOf(text []byte, o200k tokenizer.Codec) ([]sample, error) {
	var samples []sample
	for len(text) > 0 && len(samples) < maxPieces {
		end := min(len(text), pieceSize)
		if lineEnd := bytes.LastIndexByte(text[:end], '\n'); lineEnd >= 0 {
			end = lineEnd + 1
		}
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		count, err := o200k.Count(string(text[:end]))
		if err != nil {
			return nil, err
		}
		s := sample{tokens: float64(count)}
		for _, term := range tokens.Terms(text[:end]) {
			s.counts = append(s.counts, float64(term.Count))
		}
		samples, text = append(samples, s), text[end:]
	}
	return samples, nil
}
