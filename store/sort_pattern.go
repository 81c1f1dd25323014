package store

import (
	"strings"

	"github.com/marrow/marrow/internal/mem"
)

// sortPattern is a By or a Get of [Sort], taken apart.
type sortPattern struct {
	prefix, suffix, field string
	self                  bool // it is "#"
	starred               bool // it names other keys
	key                   []byte
}

func (p *sortPattern) parse(pattern string) {
	p.self = pattern == "#"
	if p.prefix, p.suffix, p.starred = strings.Cut(pattern, "*"); !p.starred {
		return
	}
	if suffix, field, _ := strings.Cut(p.suffix, "->"); field != "" {
		p.suffix, p.field = suffix, field
	}
}

// lookUp returns what p names for an item. A key of the wrong type counts as missing.
func (p *sortPattern) lookUp(c *commands, item string) Maybe[string] {
	if !p.starred {
		if p.self {
			return Some(item)
		}
		return Maybe[string]{}
	}
	p.key = append(append(append(p.key[:0], p.prefix...), item...), p.suffix...)
	var value string
	var err error
	if p.field == "" {
		value, err = c.Get(mem.String(p.key))
	} else {
		value, err = c.HGet(mem.String(p.key), p.field)
	}
	return Maybe[string]{value, err == nil}
}
