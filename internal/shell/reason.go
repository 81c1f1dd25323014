package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/quicklist"
)

const replaced = "the value was replaced"

// A conversion is a change of encoding, while the new value is still lent.
type conversion struct {
	command string
	cfg     object.Config
	from    object.Encoding
	to      form
	now     bridge.Glimpse
}

// reason names the threshold that was crossed, or returns "" if the value does not show one.
func (c conversion) reason() string {
	if slices.Contains([]string{"rename", "copy", "restore"}, c.command) {
		return replaced
	}
	var why string
	switch value := c.now.Value.(type) {
	case nil:
		return c.ofString()
	case *object.Hash:
		why = c.ofHash(value)
	case *object.Set:
		why = c.ofSet(value)
	case *object.ZSet:
		why = c.ofZSet(value)
	case *object.List:
		why = c.ofList(value)
	}
	if why == "" && c.stores() {
		return replaced
	}
	return why
}

// stores reports whether the command makes a new value for its destination.
func (c conversion) stores() bool {
	return strings.HasSuffix(c.command, "store") || strings.HasPrefix(c.command, "georadius") || c.command == "sort"
}

// over returns "" unless n is past a setting.
func over(n int, what, setting string, limit int) string {
	if n <= limit {
		return ""
	}
	return fmt.Sprintf(what+", over %s %d", n, setting, limit)
}

func (c conversion) ofString() string {
	switch {
	case c.to.kind == typeSketch && c.to.encoding == dense && (c.command == "pfadd" || c.command == "pfmerge"):
		return fmt.Sprintf("its registers no longer fit the sparse form; hll-sparse-max-bytes is %d", c.cfg.HLLSparseMaxBytes)
	case c.to.kind == typeSketch:
		return ""
	case c.to.encoding == object.Int:
		return "it is an integer"
	case c.to.encoding == object.Raw && slices.Contains([]string{"append", "setrange", "setbit", "bitfield", "bitop"}, c.command):
		return "a string that is edited is always raw"
	case c.to.encoding == object.Raw:
		return "key and value together are over 41 bytes"
	case c.from == object.Raw:
		return "the new value is short"
	}
	return "it is now kept as text"
}

func (c conversion) ofHash(h *object.Hash) string {
	switch c.to.encoding {
	case object.Listpackex:
		return "a field has a TTL"
	case object.Listpack:
		return ""
	}
	if why := over(h.Len(), "%d fields", "hash-max-listpack-entries", c.cfg.HashMaxListpackEntries); why != "" {
		return why
	}
	var fields, values int
	for field, value := range h.All() {
		fields, values = max(fields, len(field)), max(values, len(value))
	}
	return cmp.Or(
		over(values, "a value of %d bytes", "hash-max-listpack-value", c.cfg.HashMaxListpackValue),
		over(fields, "a field of %d bytes", "hash-max-listpack-value", c.cfg.HashMaxListpackValue))
}

func (c conversion) ofSet(s *object.Set) string {
	if c.to.encoding == object.Intset || c.from == object.Hashtable {
		return ""
	}
	longest, integers := 0, true
	for member := range s.All() {
		_, isInt := num.ParseInt(member)
		longest, integers = max(longest, len(member)), integers && isInt
	}
	tooLarge := cmp.Or(
		over(s.Len(), "%d members", "set-max-listpack-entries", c.cfg.SetMaxListpackEntries),
		over(longest, "a member of %d bytes", "set-max-listpack-value", c.cfg.SetMaxListpackValue))
	switch {
	case c.from == object.Listpack:
		return tooLarge
	case integers:
		return over(s.Len(), "%d members", "set-max-intset-entries", c.cfg.SetMaxIntsetEntries)
	}
	return strings.TrimSuffix("a member is not an integer; "+tooLarge, "; ")
}

func (c conversion) ofZSet(z *object.ZSet) string {
	if why := over(z.Len(), "%d members", "zset-max-listpack-entries", c.cfg.ZSetMaxListpackEntries); why != "" {
		return why
	}
	longest := 0
	for member := range z.All() {
		longest = max(longest, len(member))
	}
	return over(longest, "a member of %d bytes", "zset-max-listpack-value", c.cfg.ZSetMaxListpackValue)
}

func (c conversion) ofList(l *object.List) string {
	const setting = "list-max-listpack-size"
	size := c.cfg.ListMaxListpackSize
	switch {
	case c.to.encoding == object.Listpack && c.stores():
		return replaced
	case c.to.encoding == object.Listpack:
		return fmt.Sprintf("it is down to half of %s %d", setting, size)
	case size >= 0:
		return over(l.Len(), "%d items", setting, size)
	}
	return fmt.Sprintf("it would pass %d KiB, which is %s %d", quicklist.Fill(size).MaxSize()>>10, setting, size)
}
