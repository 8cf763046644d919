package rules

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
	for i, r := range s.all() {
		all = append(all, Listed{Name: r.Name, Kind: r.Kind, Commands: r.Commands})
		if i < len(s.user) {
			all[i].File = r.source.file
		}
	}
	return all
}
