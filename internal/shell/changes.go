package shell

import (
	"fmt"
	"slices"

	"github.com/marrow/marrow/hll"
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/store/command"
)

// mostNotes keeps a script that converts many keys from burying its reply.
const mostNotes = 20

// OBJECT ENCODING calls both of a HyperLogLog's forms raw.
const (
	typeSketch object.Type     = "hyperloglog"
	sparse     object.Encoding = "sparse"
	dense      object.Encoding = "dense"
)

// form is how a value is kept. The zero form is that of a missing key.
type form struct {
	kind     object.Type
	encoding object.Encoding
}

func formOf(g bridge.Glimpse) form {
	switch sketch, err := hll.Load(g.Bytes); {
	case err != nil:
		return form{g.Type, g.Encoding}
	case sketch.Dense():
		return form{typeSketch, dense}
	}
	return form{typeSketch, sparse}
}

// changes notes each write that leaves a key with the same type in another encoding.
type changes struct {
	notes []string
	more  int
}

// around is a [command.Extension.Around].
func (ch *changes) around(c *command.Call, run func(*command.Call) command.Reply) command.Reply {
	if c.Spec.Flags&command.NoScript != 0 { // it is a script, whose own commands come here one by one
		return run(c)
	}
	keys := c.Keys()
	slices.Sort(keys)
	keys = slices.Compact(keys)
	before := make([]form, len(keys))
	for i, key := range keys {
		bridge.Glance(c.DB, key, func(g bridge.Glimpse) { before[i] = formOf(g) })
	}
	reply := run(c)
	for i, key := range keys {
		bridge.Glance(c.DB, key, func(g bridge.Glimpse) {
			if after := formOf(g); after.kind == before[i].kind && after != before[i] {
				ch.add(key, conversion{c.Spec.Name, c.DB.Options().Encodings, before[i].encoding, after, g})
			}
		})
	}
	return reply
}

func (ch *changes) add(key string, c conversion) {
	if len(ch.notes) == mostNotes {
		ch.more++
		return
	}
	note := fmt.Sprintf("%s: %s -> %s", word(key), c.from, c.to.encoding)
	if why := c.reason(); why != "" {
		note += " (" + why + ")"
	}
	ch.notes = append(ch.notes, note)
}

func (ch *changes) take() []string {
	notes := ch.notes
	if ch.more > 0 {
		notes = append(notes, fmt.Sprintf("(and %d more changes of encoding)", ch.more))
	}
	*ch = changes{}
	return notes
}
