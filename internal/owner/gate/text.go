package gate

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"
)

const maxText = 1 << 20

// ReadText reads a description, an issue or a handover. It may be a pipe.
func ReadText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxText+1))
	text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	switch {
	case err != nil:
		return "", err
	case len(data) > maxText:
		return "", fmt.Errorf("%s is larger than %d MiB", path, maxText>>20)
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return "", fmt.Errorf("%s is not UTF-8 text; save it as such", path)
	}
	return text, nil
}

// ReadAgain is ReadText for a file that someone else named. It reads only a
// regular file: a pipe would have nothing, or never answer.
func ReadAgain(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	return ReadText(path)
}
