package main

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/check"
	"github.com/marrow/marrow/internal/escape"
)

const maxListed = 10

// findings is the report of a check: lines of a label and a text.
type findings struct{ bytes.Buffer }

func (f *findings) add(label, format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		fmt.Fprintf(&f.Buffer, "%-12s %s\n", label, escape.Text(line))
	}
}

func (f *findings) list(label string, items []string) {
	for _, item := range items[:min(len(items), maxListed)] {
		f.add(label, "%s", item)
	}
	if len(items) > maxListed {
		f.add(label, "and %d more", len(items)-maxListed)
	}
}

func (f *findings) describe(data *check.Data) error {
	for _, file := range data.Files {
		f.add("file", "%q: %d bytes", file.Name, file.Size)
	}
	for _, name := range data.Unread {
		f.add("not loaded", "%q", name)
	}
	for _, notice := range data.Notices {
		f.add("notice", "%v", notice)
	}
	if data.Units > 0 {
		f.add("units", "%d, of which %d have no checksum", data.Units, data.PlainUnits)
	}
	if tail := data.Tail; tail != nil {
		f.add("torn tail", "%q from offset %d: %d bytes", tail.File, tail.Offset, tail.Size)
	}
	f.add("keys", "%d, and %d that have expired", data.Keys, data.Expired)
	for db, stats := range data.DB.Stats().Databases {
		if stats.Keys == 0 {
			continue
		}
		types, err := data.Census(db)
		if err != nil {
			return err
		}
		var counts []string
		for _, name := range slices.Sorted(maps.Keys(types)) {
			counts = append(counts, fmt.Sprintf("%d %s", types[name], name))
		}
		f.add(fmt.Sprint("db ", db), "%s", strings.Join(counts, ", "))
	}
	return nil
}

func (f *findings) judge(data *check.Data) {
	f.list("cannot hold", data.Skipped)
	switch {
	case len(data.Skipped) > 0:
		f.add("sound", "but a store refuses it: --export writes a copy without what marrow cannot hold")
	case data.Tail != nil:
		f.add("sound", "a store opens it, and drops the torn tail")
	default:
		f.add("sound", "a store opens it")
	}
}
