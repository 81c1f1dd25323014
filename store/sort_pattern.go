package store

import (
	"strings"

	"github.com/marrow/marrow/internal/bridge"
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

// keyFor returns the key that p names for an item. It is good until the next call.
func (p *sortPattern) keyFor(item string) string {
	p.key = append(append(append(p.key[:0], p.prefix...), item...), p.suffix...)
	return mem.String(p.key)
}

// prefetch is [commands.prefetch] for a loop that looks up each item.
func (p *sortPattern) prefetch(c *commands, items []string, i int) {
	if i%bridge.MaxPrefetch != 0 || !p.starred || !c.outgrowsCache(0) {
		return
	}
	hashes := make([]uint64, 0, bridge.MaxPrefetch)
	for _, item := range items[i:min(i+bridge.MaxPrefetch, len(items))] {
		hashes = append(hashes, c.engine.hash(p.keyFor(item)))
	}
	c.engine.warmKeys(c.spaces, hashes)
}

// lookUp returns what p names for an item. A key of the wrong type counts as missing.
func (p *sortPattern) lookUp(c *commands, item string) Maybe[string] {
	if !p.starred {
		if p.self {
			return Some(item)
		}
		return Maybe[string]{}
	}
	var value string
	var err error
	if p.field == "" {
		value, err = c.Get(p.keyFor(item))
	} else {
		value, err = c.HGet(p.keyFor(item), p.field)
	}
	return Maybe[string]{value, err == nil}
}
