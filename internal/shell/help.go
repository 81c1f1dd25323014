package shell

import (
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/escape"
	"github.com/marrow/marrow/store/command"
)

const inspectUsage = "INSPECT key [TEXT|MERMAID|MARKDOWN|SVG]"

// ownCommands are those that the shell runs itself, at once, even after MULTI.
var ownCommands = []string{"clear", "exit", "help", "inspect"}

const overview = `Type Redis commands, with redis-cli's quoting. Nothing that you change is kept.

  ` + inspectUsage + `
                   draw how a key is laid out in memory
  HELP command     show its arguments
  HELP @group      list a group's commands
  N command        run it N times
  MONITOR OFF      stop MONITOR
  CLEAR            clear the screen
  EXIT             leave; so do QUIT and Ctrl-D

Tab completes commands, options and keys, and twice lists them. Ctrl-R searches
the history. Ctrl-C interrupts a command.
`

func (s *Session) help(topic []string) command.Reply {
	c := theCatalog()
	switch name := strings.ToLower(strings.Join(topic, " ")); {
	case name == "" || slices.Contains(ownCommands, name):
		s.printf("%s\nGroups:\n", overview)
		for row := range slices.Chunk(c.groups(), 6) {
			s.printf("  %s\n", strings.Join(row, " "))
		}
	case slices.Contains(c.groups(), name):
		s.listUsages(func(m manual) bool { return m.group == name[1:] && len(c.under(m.name)) == 0 })
	case len(c.under(name)) > 0:
		s.listUsages(func(m manual) bool { return strings.HasPrefix(m.name, name+" ") })
	case c.named(name) != nil:
		m := c.named(name)
		s.printf("%s\n  %s Group: @%s.\n", m.usage(), m.summary, m.group)
	default:
		return command.Errorf("ERR there is no command or group %s: HELP lists the groups", escape.Quote(name))
	}
	return command.Reply{}
}

func (s *Session) listUsages(wanted func(manual) bool) {
	for _, m := range theCatalog().manuals {
		if wanted(m) {
			s.printf("%s\n", m.usage())
		}
	}
}
