package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/marrow/marrow/internal/chart"
)

// The most characters of a name in a table, and in a chart. JSON has them all.
const (
	cellLen  = 120
	labelLen = 42
)

// A section is a table, for the text and the page alike. Its last column is a name, and the others are aligned right.
type section struct {
	Title  string
	Header []string
	Rows   [][]string
	Notes  []string
	Code   []string
	bars   []chart.Bar
}

func (r *Report) summary() []string {
	source := r.Format
	if r.Writer != "" {
		source += " from " + r.Writer
	}
	if r.TimeIsOwn {
		source += ", saved " + r.when()
	}
	return []string{
		fmt.Sprintf("%s, %s", size(r.FileSize), source),
		fmt.Sprintf("%s in marrow: %s in %s, and %s of the store's own",
			size(r.Memory), size(r.KeyMemory), humanize.Comma(r.Keys)+" "+english.PluralWord(int(min(r.Keys, 2)), "key", ""), size(r.Memory-r.KeyMemory)),
	}
}

func (r *Report) when() string { return r.Time.Format(time.DateTime) + " UTC" }

func (r *Report) sections() []section {
	if r.Keys == 0 {
		return nil
	}
	prefixes := r.Prefixes
	if r.OtherPrefixes.Keys > 0 {
		prefixes = append(slices.Clip(prefixes), Group{"(all others)", r.OtherPrefixes})
	}
	ttls := r.groups("By time to live", "TTL", r.TTLs)
	if ttls.Notes = []string{"Counted from the dump's own time, " + r.when() + "."}; !r.TimeIsOwn {
		ttls.Notes = []string{"The dump does not say when it was made, so TTLs count from " + r.when() + "."}
	}
	return []section{
		r.groups("By type", "Type", r.Types), r.groups("By encoding", "Encoding", r.Encodings),
		r.groups("By database", "Database", r.Databases), r.groups("By key prefix", "Prefix", prefixes),
		r.biggest(), ttls, r.thresholds(),
	}
}

func (r *Report) groups(title, column string, groups []Group) section {
	s := section{Title: title, Header: []string{"Memory", "Share", "Keys", "Per key", column}}
	for _, g := range groups {
		if g.Keys > 0 {
			s.Rows = append(s.Rows, []string{size(g.Memory), percent(g.Memory, r.KeyMemory), humanize.Comma(g.Keys), size(g.Memory / g.Keys), shorten(g.Name, cellLen)})
			s.plot(g.Name, g.Memory)
		}
	}
	return s
}

func (s *section) plot(name string, memory int64) {
	s.bars = append(s.bars, chart.Bar{Label: shorten(name, labelLen), Value: float64(memory), Figure: size(memory)})
}

func (r *Report) biggest() section {
	s := section{Title: "Biggest keys", Header: []string{"Memory", "Length", "Type", "Encoding", "TTL", "DB", "Key"}}
	for _, k := range r.Biggest {
		s.Rows = append(s.Rows, []string{
			size(k.Memory), humanize.Comma(int64(k.Len)), string(k.Type), string(k.Encoding), r.ttl(k.Deadline), strconv.Itoa(k.DB), shorten(k.Name, cellLen),
		})
		s.plot(k.Name, k.Memory)
	}
	return s
}

func (r *Report) ttl(deadline int64) string {
	seconds := float64(deadline-r.Time.UnixMilli()) / 1000
	switch {
	case deadline == 0:
		return "-"
	case seconds < 0:
		return "expired"
	case seconds < 120:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 2*time.Hour.Seconds():
		return fmt.Sprintf("%.0f min", seconds/60)
	case seconds < 2*day.Seconds():
		return fmt.Sprintf("%.0f h", seconds/time.Hour.Seconds())
	}
	return fmt.Sprintf("%.0f d", seconds/day.Seconds())
}

func (r *Report) thresholds() section {
	s := section{Title: "Other thresholds", Header: []string{"Memory", "Change", "Keys", "Settings"}}
	var saving int64
	var commands, flags, fields []string
	for _, o := range r.Thresholds {
		var pairs []string
		for _, setting := range o.Settings {
			pairs = append(pairs, fmt.Sprint(setting.Name, " ", setting.Value))
			if o.Suggested {
				flags = append(flags, fmt.Sprintf("--threshold %s=%d", setting.Name, setting.Value))
				fields = append(fields, fmt.Sprintf("cfg.%s = %d", setting.Field, setting.Value))
			}
		}
		text, sign := strings.Join(pairs, ", "), "-"
		switch {
		case o.Suggested:
			saving, commands = saving+o.Saving, append(commands, "CONFIG SET "+strings.Join(pairs, " "))
			text += " (suggested)"
		case o.NeedsRewrite:
			text += " (once the lists are written anew)"
		}
		if o.Saving < 0 {
			sign = "+"
		}
		change := max(o.Saving, -o.Saving)
		s.Rows = append(s.Rows, []string{sign + size(change), sign + percent(change, r.Memory), humanize.Comma(o.Keys), text})
	}
	if saving == 0 {
		s.Notes = []string{"Keep the defaults: none of the thresholds tried would save 1% on loading this file."}
		return s
	}
	s.Notes = []string{
		fmt.Sprintf("The suggested settings save %s (%s) if they are in force when the file is loaded.", size(saving), percent(saving, r.Memory)),
		"Larger listpacks and intsets, and compressed nodes, are slower to search and to change.",
		"As flags of marrow serve or shell, as store.Options.Encodings, and as commands, which shrink no key that exists:",
	}
	s.plot("with the defaults", r.Memory)
	s.plot("with the suggested settings", r.Memory-saving)
	s.Code = slices.Concat([]string{strings.Join(flags, " "), "", "cfg := object.DefaultConfig()"}, fields, []string{""}, commands)
	return s
}

func size(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprint(bytes, " B")
	}
	return humanize.IBytesN(uint64(bytes), 3)
}

func percent(part, whole int64) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}
