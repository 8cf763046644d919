package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tiktoken-go/tokenizer"
)

// score is what the model is shown of one or more cases.
type score struct{ tokens, kept, harmed int }

func (s *score) add(other score) {
	s.tokens += other.tokens
	s.kept += other.kept
	s.harmed += other.harmed
}

// row is a case, a family or the whole corpus.
type row struct {
	name                            string
	facts                           int
	native, byDefault, foldFailures score
}

func (r *row) add(other row) {
	r.facts += other.facts
	r.native.add(other.native)
	r.byDefault.add(other.byDefault)
	r.foldFailures.add(other.foldFailures)
}

// measure returns a row for each case, and one for each family followed by the total.
func measure(cases []Case) (byCase, byFamily []row, err error) {
	codec, err := tokenizer.Get(tokenizer.O200kBase)
	if err != nil {
		return nil, nil, err
	}
	families, all := map[string]*row{}, row{name: "all"}
	for _, c := range cases {
		r, err := measureCase(codec, c)
		if err != nil {
			return nil, nil, fmt.Errorf("case %s: %w", c.Name(), err)
		}
		if families[c.Family] == nil {
			families[c.Family] = &row{name: c.Family}
		}
		families[c.Family].add(r)
		all.add(r)
		byCase = append(byCase, r)
	}
	for _, name := range slices.Sorted(maps.Keys(families)) {
		byFamily = append(byFamily, *families[name])
	}
	return byCase, append(byFamily, all), nil
}

func measureCase(codec tokenizer.Codec, c Case) (row, error) {
	r := row{name: c.Name(), facts: len(c.MustKeep)}
	byDefault, _ := c.Replay(Default)
	foldFailures, _ := c.Replay(FoldFailures)
	for into, output := range map[*score]string{&r.native: c.Raw(), &r.byDefault: byDefault, &r.foldFailures: foldFailures} {
		view := c.Shown(output)
		tokens, err := codec.Count(view)
		if err != nil {
			return r, err
		}
		*into = score{tokens: tokens, kept: r.facts - len(c.Missing(view)), harmed: min(len(c.Harm(output)), 1)}
	}
	return r, nil
}
