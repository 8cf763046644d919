package rules

import "slices"

// Listed is one rule in force, as a listing shows it.
type Listed struct {
	Name, Kind string
	Commands   []string
	// File is the user's file that holds the rule, and empty for a built-in one.
	File string
}

// List returns the user's rules, then each built-in one that none of them replaces.
func (s *Set) List() []Listed {
	var all []Listed
	for _, r := range s.user {
		all = append(all, Listed{Name: r.Name, Kind: r.Kind, Commands: r.Commands, File: r.source.file})
	}
	builtin, _ := loadFolder(builtinFiles, "builtin") // a test rules out problems
	for _, r := range builtin {
		if !slices.ContainsFunc(s.user, func(own *rule) bool { return own.Name == r.Name }) {
			all = append(all, Listed{Name: r.Name, Kind: r.Kind, Commands: r.Commands})
		}
	}
	return all
}
