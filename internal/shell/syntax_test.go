package shell

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite syntax.txt")

// fields reads a map, as either protocol sends it.
func fields(reply any) map[any]any {
	m, ok := reply.(map[any]any)
	if !ok {
		m = map[any]any{}
		for pair := range slices.Chunk(list(reply), 2) {
			m[pair[0]] = pair[1]
		}
	}
	return m
}

func list(reply any) []any {
	items, _ := reply.([]any)
	return items
}

func spellAll(arguments any, separator string) string {
	var words []string
	for _, argument := range list(arguments) {
		words = append(words, spell(fields(argument)))
	}
	return strings.Join(words, separator)
}

func spell(argument map[any]any) string {
	has := func(flag any) bool { return slices.Contains(list(argument["flags"]), flag) }
	token, _ := argument["token"].(string)
	value := fmt.Sprint(cmp.Or(argument["display_text"], argument["name"]))
	switch argument["type"] {
	case "pure-token":
		value = ""
	case "block":
		value = spellAll(argument["arguments"], " ")
	case "oneof":
		if value = spellAll(argument["arguments"], "|"); token != "" || !has("optional") {
			value = "<" + value + ">"
		}
	}
	text := strings.TrimSpace(token + " " + value)
	if has("multiple_token") {
		text += " [" + text + " ...]"
	} else if has("multiple") {
		text += " [" + value + " ...]"
	}
	if has("optional") {
		return "[" + text + "]"
	}
	return text
}

// TestSyntax holds the arguments that HELP shows to those that Redis reports.
func TestSyntax(t *testing.T) {
	reply, err := testenv.Redis(t).Do(t.Context(), "COMMAND", "DOCS").Result()
	require.NoError(t, err)
	all := fields(reply)
	var want strings.Builder
	for _, m := range theCatalog().manuals {
		name, sub, nested := strings.Cut(m.name, " ")
		docs := fields(all[name])
		if nested {
			docs = fields(fields(docs["subcommands"])[name+"|"+sub])
		}
		if arguments := spellAll(docs["arguments"], " "); arguments != "" {
			fmt.Fprintf(&want, "%s\t%s\n", m.name, arguments)
		}
	}
	if *update {
		require.NoError(t, os.WriteFile("syntax.txt", []byte(want.String()), 0o644))
		return
	}
	assert.Equal(t, want.String(), syntax, "run go test ./internal/shell -run Syntax -update")
}
