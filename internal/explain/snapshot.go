package explain

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

func teachSnapshot(l *Lesson) error {
	l.Redis = "Redis forks, and the kernel copies each page that is then written, so memory can double. A Go program cannot fork: " +
		"marrow encodes a region in place of copying a page, and holds the bytes only until the disk takes them. The file is in Redis's format."
	var file bytes.Buffer
	w, err := rdb.NewWriter(&file, rdb.WriteOptions{})
	if err != nil {
		return err
	}
	return inLab(store.Options{}, func(b *lab) {
		keys := numbered("key:", 1500)
		b.set("old", 0, keys...)
		snapshot, err := b.probe.Cut(w)
		if b.check(err); err != nil {
			return
		}
		touched := snapshotUnderWrites(l, b, snapshot, keys)
		b.check(snapshot.Finish())
		b.check(w.Close())
		snapshotReadBack(l.step("The file shows the instant of the cut"), b, &file, touched)
	})
}

// snapshotUnderWrites returns the keys that it wrote to.
func snapshotUnderWrites(l *Lesson, b *lab, snapshot bridge.ManualSnapshot, keys []string) []string {
	draw := func() inspect.Picture { return drawSaved(snapshot.Saved()) }
	saved := func() int { return countIf(snapshot.Saved(), func(saved bool) bool { return saved }) }
	changed, deleted, added := keys[1], keys[2], "key:late"

	s := l.step("The cut copies nothing")
	s.show(draw())
	regions := len(snapshot.Saved())
	s.Notice = english.Sprintf("With the store locked for a moment, its %d keys are divided by hash into %d regions, with a bit for each. "+
		"No key is read, and writes resume at once.", len(keys), regions)
	s.measure(cost("Bytes of bitmap", whole, regions/8), cost("Keys a region", tenths, ratio(len(keys), regions)), cost("Regions saved", whole, saved()))

	s = l.step("A write saves its region first")
	s.watch(draw, func() {
		b.set("newer", 0, changed, added)
		_, err := b.Del(deleted)
		b.check(err)
	})
	byWrites := saved()
	b.set("new", 0, changed, added)
	s.Notice = english.Sprintf("One command changes %s, one deletes %s and one adds %s. Each first encodes the few keys of its region as they were; "+
		"later writes there find the bit set, and pay nothing.", changed, deleted, added)
	s.measure(cost("Regions saved by the writes", whole, byWrites), cost("Regions saved by writing again", whole, saved()-byWrites))

	s = l.step("A walker saves the rest, a little at a time")
	s.watch(draw, snapshot.Step)
	s.Notice = english.Sprintf("In the background a walker takes the lock, encodes the %d regions still to do in one row, and lets go. "+
		"It writes to the disk with no lock held.", saved()-byWrites)
	s.measure(cost("Regions saved", whole, saved()), cost("Regions to go", whole, regions-saved()))
	return []string{keys[0], changed, deleted, added}
}

func drawSaved(saved []bool) inspect.Picture {
	const perRow = 64
	grid := inspect.Grid{Caption: "A dot for each region, filled once it is saved"}
	for row := range slices.Chunk(saved, perRow) {
		grid.Rows = append(grid.Rows, inspect.GridRow{Label: english.Sprint(perRow * len(grid.Rows)), Dots: each(row, func(saved bool) (dot inspect.Dot) {
			if saved {
				dot.Shade = 1
			}
			return dot
		})})
	}
	return picture("", grid)
}

func snapshotReadBack(s *Step, b *lab, file *bytes.Buffer, touched []string) {
	size, values, later := file.Len(), map[string]string{}, 0
	for entry, err := range rdb.NewReader(file, rdb.ReadOptions{}).All() {
		b.check(err)
		if text, ok := entry.Value.(*object.String); ok {
			if values[entry.Key] = text.String(); text.String() != "old" {
				later++
			}
		}
	}
	s.show(picture("", inspect.Table{Header: []string{"Key", "In the file", "In the store"}, Rows: each(touched, func(key string) []inspect.Cell {
		row := cells(key, cmp.Or(values[key], missing), b.get(key))
		row[2].Changed = row[1].Text != row[2].Text
		return row
	})}))
	s.Notice = english.Sprintf("Read back, the file has the %d keys of the cut with the values that they had then. "+
		"The deleted key is there, and the added one is not.", len(values))
	s.measure(cost("Keys in the file", whole, len(values)), cost("Values from after the cut", whole, later), cost("Bytes of file", whole, size))
}
