package shell

import "strings"

const builtinsAndKeywords = " . : [ [[ ]] ! { } alias bg bind break builtin caller case cd command compgen complete compopt" +
	" continue coproc declare dirs disown do done echo elif else enable esac eval exec exit export false fc fg fi for" +
	" function getopts hash help history if in jobs kill let local logout mapfile popd printf pushd pwd read readarray" +
	" readonly return select set shift shopt source suspend test then time times trap true type typeset ulimit umask" +
	" unalias unset until wait while "

// Builtin reports whether bash runs name itself, as a builtin, a keyword or a
// job (%1), rather than looking for a program.
func Builtin(name string) bool {
	return name == "" || name[0] == '%' || strings.Contains(builtinsAndKeywords, " "+name+" ")
}

// Exported reports whether the environment holds a bash function of this name,
// in the spelling of upstream bash, Red Hat's or Apple's.
func Exported(name string, getenv func(string) string) bool {
	return getenv("BASH_FUNC_"+name+"%%") != "" || getenv("BASH_FUNC_"+name+"()") != "" ||
		getenv("__BASH_FUNC<"+name+">()") != ""
}
