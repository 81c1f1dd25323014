package recovery

import "github.com/marrow/marrow/internal/mem"

// Copies keeps commands whose arguments were only lent. The zero value is ready to use.
type Copies struct {
	text []byte
	args []string // into text, or an array that it has outgrown
}

// Keep returns a copy of a command, which is good until [Copies.Reset].
func (c *Copies) Keep(args []string) []string {
	for _, arg := range args {
		c.text = append(c.text, arg...)
		c.args = append(c.args, mem.String(c.text[len(c.text)-len(arg):]))
	}
	return c.args[len(c.args)-len(args):]
}

// Reset drops the copies. It reuses their memory, unless that has room for more than so many bytes or arguments.
func (c *Copies) Reset(most int) {
	if clear(c.args); max(cap(c.text), cap(c.args)) > most {
		*c = Copies{}
	}
	c.text, c.args = c.text[:0], c.args[:0]
}
