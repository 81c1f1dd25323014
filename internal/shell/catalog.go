package shell

import (
	"context"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script"
)

// syntax has a line for each command: its name, a tab and its arguments. TestSyntax makes it.
//
//go:embed syntax.txt
var syntax string

// filterSyntax is the same for the commands that Redis has only with a module.
//
//go:embed syntax_filters.txt
var filterSyntax string

// A manual is what the shell knows of a command.
type manual struct {
	name, group string // "config get" is a subcommand's name
	summary     string
	arguments   string

	firstKey, lastKey, keyStep int // as COMMAND has them
	keysMove                   bool
}

// catalog lists the commands, in order of name, and the settings of CONFIG.
type catalog struct {
	manuals  []manual
	settings []string
}

// theCatalog asks a store of its own, so that the user's statistics count only the user's commands.
var theCatalog = sync.OnceValue(func() *catalog {
	db, _ := store.Open(store.Options{}) // the zero options are valid
	defer func() { _ = db.Close() }()
	conn := command.New(db, script.Commands(script.Options{})).Conn()
	defer conn.Close()
	ask := func(args ...string) command.Reply {
		reply, _ := conn.Do(context.Background(), args...) // none of these can fail
		return reply
	}

	c := new(catalog)
	for _, name := range ask("COMMAND", "LIST").Strings() {
		c.manuals = append(c.manuals, manualOf(ask("COMMAND", "INFO", name).At(0), ask("COMMAND", "DOCS", name).At(1)))
	}
	slices.SortFunc(c.manuals, func(a, b manual) int { return strings.Compare(a.name, b.name) })
	for line := range strings.Lines(syntax + filterSyntax) {
		name, arguments, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		if m := c.named(name); m != nil {
			m.arguments = arguments
		}
	}
	for pair := range slices.Chunk(ask("CONFIG", "GET", "*").Strings(), 2) {
		c.settings = append(c.settings, pair[0])
	}
	return c
})

func manualOf(info, docs command.Reply) manual {
	return manual{
		name:     strings.Replace(info.At(0).Text(), "|", " ", 1),
		summary:  docs.At(1).Text(),
		group:    docs.At(3).Text(),
		keysMove: slices.Contains(info.At(2).Strings(), "movablekeys"),
		firstKey: int(info.At(3).Int()),
		lastKey:  int(info.At(4).Int()),
		keyStep:  int(info.At(5).Int()),
	}
}

// named returns nil if there is no such command.
func (c *catalog) named(words ...string) *manual {
	name := strings.ToLower(strings.Join(words, " "))
	if i := slices.IndexFunc(c.manuals, func(m manual) bool { return m.name == name }); i >= 0 {
		return &c.manuals[i]
	}
	return nil
}

// under returns the subcommands of a command, or with "", the commands.
func (c *catalog) under(parent string) (names []string) {
	for _, m := range c.manuals {
		switch first, sub, nested := strings.Cut(m.name, " "); {
		case !nested && parent == "":
			names = append(names, first)
		case nested && strings.EqualFold(first, parent):
			names = append(names, sub)
		}
	}
	return names
}

// groups returns their names as HELP takes them.
func (c *catalog) groups() (names []string) {
	for _, m := range c.manuals {
		names = append(names, "@"+m.group)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (m *manual) usage() string {
	return strings.TrimSpace(strings.ToUpper(m.name) + " " + m.arguments)
}

// takesKey reports whether the argument at an index, the name being 0, may be a key.
func (m *manual) takesKey(i int) bool {
	return m.keysMove || m.firstKey > 0 && i >= m.firstKey && (m.lastKey < 0 || i <= m.lastKey) && (i-m.firstKey)%max(m.keyStep, 1) == 0
}

// options returns the command's keywords.
func (m *manual) options() []string {
	words := strings.FieldsFunc(m.arguments, func(r rune) bool { return strings.ContainsRune(" []<>|.", r) })
	return slices.DeleteFunc(words, func(w string) bool { return w[0] < 'A' || w[0] > 'Z' })
}
