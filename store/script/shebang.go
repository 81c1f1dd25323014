package script

import (
	"strings"

	"github.com/marrow/marrow/store/command"
)

// flags are what a script says of itself in a first line such as "#!lua flags=no-writes".
type flags struct {
	declared bool // there is such a line
	noWrites bool
	allowOOM bool
}

// parseShebang returns the flags, and the Lua that follows them on the same line numbers.
func parseShebang(source string) (f flags, body string, refusal command.Reply) {
	if !strings.HasPrefix(source, "#!") {
		return f, source, refusal
	}
	end := strings.IndexByte(source, '\n')
	if end < 0 {
		return f, "", command.Errorf("ERR Invalid script shebang")
	}
	words, ok := splitWords(source[:end])
	switch {
	case !ok:
		return f, "", command.Errorf("ERR Invalid engine in script shebang")
	case words[0] != "#!lua":
		return f, "", command.Errorf("ERR Unexpected engine in script shebang: %s", words[0])
	}
	f.declared = true
	for _, word := range words[1:] {
		list, ok := strings.CutPrefix(word, "flags=")
		if !ok {
			return f, "", command.Errorf("ERR Unknown lua shebang option: %s", word)
		}
		for name := range strings.SplitSeq(list, ",") {
			if list != "" && !f.set(name) {
				return f, "", command.Errorf("ERR Unexpected flag in script shebang: %s", name)
			}
		}
	}
	return f, source[end:], refusal
}

// splitWords splits at spaces and drops quotes, which must be paired. No valid word holds either.
func splitWords(line string) (words []string, ok bool) {
	for _, quote := range []string{`"`, `'`} {
		if strings.Count(line, quote)%2 != 0 {
			return nil, false
		}
		line = strings.ReplaceAll(line, quote, "")
	}
	return strings.Fields(line), true
}

func (f *flags) set(name string) (known bool) {
	switch name {
	case "no-writes":
		f.noWrites = true
	case "allow-oom":
		f.allowOOM = true
	case "allow-stale", "no-cluster", "allow-cross-slot-keys": // about replicas and clusters
	default:
		return false
	}
	return true
}
