package command

import (
	"slices"
	"strconv"
	"strings"

	"github.com/marrow/marrow/store"
)

// infoOrder has Redis's sections. Those that only extensions know follow them.
var infoOrder = []string{
	"Server", "Clients", "Memory", "Persistence", "Stats", "Replication", "CPU", "Hotkeys", "Modules",
	"Commandstats", "Errorstats", "Latencystats", "Cluster", "Keyspace",
}

// report is one run of INFO.
type report struct {
	call   *Call
	stats  store.Stats
	opts   store.Options
	fields []infoField // of the section being written
}

type infoField struct{ name, value string }

func info(c *Call) Reply {
	stats, err := c.storeStats()
	if err != nil {
		return Fail(err)
	}
	r := &report{call: c, stats: stats, opts: c.DB.Options(), fields: make([]infoField, 0, 48)}
	names := slices.Clone(infoOrder)
	for _, section := range c.engine.info {
		if !containsWord(names, section.Name) {
			names = append(names, section.Name)
		}
	}
	var text strings.Builder
	text.Grow(4 << 10)
	for _, name := range names {
		if wantsSection(c.Args[1:], name) {
			r.write(&text, name)
		}
	}
	return Verbatim("txt", text.String())
}

func (c *Call) storeStats() (store.Stats, error) {
	if c.InTx {
		return (*store.Tx)(c.DB).Stats()
	}
	return c.DB.Stats(), nil
}

func wantsSection(asked []string, name string) bool {
	usual := name != "Commandstats" && name != "Latencystats"
	return containsWord(asked, name) || containsWord(asked, "all") || containsWord(asked, "everything") ||
		usual && (len(asked) == 0 || containsWord(asked, "default"))
}

func (r *report) write(text *strings.Builder, name string) {
	r.fields = r.fields[:0]
	if builtin := builtinSections[name]; builtin != nil {
		builtin(r)
	}
	for _, section := range r.call.engine.info {
		if is(section.Name, name) && section.Fields != nil {
			section.Fields(r.add)
		}
	}
	if text.Len() > 0 {
		text.WriteString("\r\n")
	}
	text.WriteString("# " + name + "\r\n")
	for _, f := range r.fields {
		for _, part := range [...]string{f.name, ":", f.value, "\r\n"} {
			text.WriteString(part)
		}
	}
}

func (r *report) add(name, value string) {
	if i := slices.IndexFunc(r.fields, func(f infoField) bool { return f.name == name }); i >= 0 {
		r.fields[i].value = value
	} else {
		r.fields = append(r.fields, infoField{name, value})
	}
}

func (r *report) addInt(name string, n int64) { r.add(name, decimal(n)) }

// addZeros adds counts of things that marrow does not have.
func (r *report) addZeros(names ...string) {
	for _, name := range names {
		r.add(name, "0")
	}
}

func (r *report) addSize(name string, bytes int64) {
	r.addInt(name, bytes)
	r.add(name+"_human", humanSize(bytes))
}

// addExcess compares a size with a smaller one that it includes.
func (r *report) addExcess(name string, whole, part int64) {
	r.add(name+"_ratio", strconv.FormatFloat(ratio(whole, part), 'f', 2, 64))
	r.addInt(name+"_bytes", whole-part)
}

func humanSize(bytes int64) string {
	const units = "BKMGTPE"
	if bytes < 1024 {
		return decimal(bytes) + "B"
	}
	size, unit := float64(bytes), 0
	for ; size >= 1024; unit++ {
		size /= 1024
	}
	return strconv.FormatFloat(size, 'f', 2, 64) + units[unit:unit+1]
}
