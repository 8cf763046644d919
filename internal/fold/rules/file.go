package rules

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Limits on the user's rules. Real files are a few KiB.
const (
	MaxFileSize = 256 << 10
	MaxFiles    = 200
	// These two bound all the files of a folder together.
	maxTotalSize    = 512 << 10
	maxPatternParts = 100_000
)

const (
	formatVersion = 1
	extension     = ".toml"
)

// Problem is something wrong with a rule file. Line is 0 where it concerns
// the file as a whole.
type Problem struct {
	File    string
	Line    int
	Message string
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// source is a rule file, or a part of one.
type source struct {
	file    string
	skipped int // lines of the file before content
	content string
}

func (s source) problem(line int, message string) Problem {
	return Problem{File: s.file, Line: s.skipped + line, Message: message}
}

func (s source) lineOf(needle string) int {
	return 1 + strings.Count(s.content[:max(0, strings.Index(s.content, needle))], "\n")
}

// split cuts a file before each [[rule]], so that a mistake in one rule does
// not take the others with it. The first part is what precedes them.
func (s source) split() []source {
	var parts []source
	part := source{file: s.file}
	start, offset, number, quote := 0, 0, 0, ""
	for line := range strings.Lines(s.content) {
		if quote == "" && strings.HasPrefix(strings.TrimSpace(line), "[[rule]]") {
			part.content = s.content[start:offset]
			parts = append(parts, part)
			part.skipped, start = number, offset
		}
		quote = openQuote(line, quote)
		offset += len(line)
		number++
	}
	part.content = s.content[start:]
	return append(parts, part)
}

// openQuote returns the delimiter of the multi-line string that is open after
// line, given the one that was open before it.
func openQuote(line, open string) string {
	for _, quote := range []string{"'''", `"""`} {
		if strings.Count(line, quote)%2 == 0 {
			continue
		}
		if open == quote {
			return ""
		}
		if open == "" && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			return quote
		}
	}
	return open
}

type document struct {
	Version *int    `toml:"version"`
	Rules   []*rule `toml:"rule"`
}

func (s source) decode() (document, []Problem) {
	var doc document
	err := toml.NewDecoder(strings.NewReader(s.content)).DisallowUnknownFields().Decode(&doc)
	if err == nil {
		return doc, nil
	}
	line, message := 1, strings.TrimPrefix(err.Error(), "toml: ")
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok && len(unknown.Errors) > 0 {
		line, _ = unknown.Errors[0].Position()
		message = fmt.Sprintf("unknown key %q", strings.Join(unknown.Errors[0].Key(), "."))
	} else if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = malformed.Position()
		message = regexp.MustCompile(`into struct field \S+ of type`).ReplaceAllString(message, "here, where the type must be")
	}
	return document{}, []Problem{s.problem(line, message)}
}

// parse returns the valid rules of the file.
func (s source) parse() (rules []*rule, problems []Problem) {
	for _, part := range s.split() {
		doc, broken := part.decode()
		problems = append(problems, broken...)
		if doc.Version != nil && *doc.Version != formatVersion {
			message := fmt.Sprintf("format version %d is not known; this program reads version %d",
				*doc.Version, formatVersion)
			return nil, []Problem{part.problem(part.lineOf("version"), message)}
		}
		for _, r := range doc.Rules {
			r.source = part
			if err := r.validate(); err != nil {
				problems = append(problems, r.problem("", err))
				continue
			}
			rules = append(rules, r)
		}
	}
	return rules, problems
}

// readFolder reads the *.toml files of a folder, which need not exist.
func readFolder(files fs.FS, folder string) (sources []source, problems []Problem) {
	entries, err := fs.ReadDir(files, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []Problem{{File: folder, Message: err.Error()}}
	}
	total := 0
	for _, entry := range entries {
		name := strings.TrimPrefix(folder+"/"+entry.Name(), "./")
		if !strings.HasSuffix(name, extension) || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if len(sources) == MaxFiles || total >= maxTotalSize {
			message := fmt.Sprintf("skipped with all after it: at most %d rule files are read, and none after the first %d KiB",
				MaxFiles, maxTotalSize>>10)
			return sources, append(problems, Problem{File: name, Message: message})
		}
		content, err := readFile(files, name)
		if err != nil {
			problems = append(problems, Problem{File: name, Message: err.Error()})
			continue
		}
		sources = append(sources, source{file: name, content: content})
		total += len(content)
	}
	return sources, problems
}

func readFile(files fs.FS, name string) (string, error) {
	// Look before opening: opening a named pipe would wait for ever.
	info, err := fs.Stat(files, name)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errors.New("not a regular file")
	}
	if info.Size() > MaxFileSize {
		return "", fmt.Errorf("larger than the limit of %d KiB; split it", MaxFileSize>>10)
	}
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content := make([]byte, info.Size())
	_, err = io.ReadFull(file, content)
	return string(content), err
}
