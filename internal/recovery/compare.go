package recovery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

// compareDump describes the first difference between dump.rdb and a store, or returns "".
// A Redis that shuts down leaves a dump that is newer than its log, and equal to it.
func (f *Folder) compareDump(ctx context.Context, db *store.DB) (difference string, err error) {
	file, err := f.FS.Open(f.Path(DumpName))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	r := newRDBReader(cancellable{ctx, file}, file.Size(), rdb.ReadOptions{SkipUnsupported: true})
	unmatched := db.Stats().Keys
	for entry, err := range r.All() {
		if err != nil {
			return "", fromRDB(DumpName, err)
		}
		switch found, same := lookUp(db, entry); {
		case same:
			unmatched--
		case found || entry.ExpireAt.IsZero() || entry.ExpireAt.After(db.Now()):
			return fmt.Sprintf("key %.100q of database %d", entry.Key, entry.DB), nil
		}
	}
	if unmatched > int64(len(r.Skipped())) {
		return fmt.Sprintf("it lacks %d keys", unmatched), nil
	}
	return "", nil
}

func lookUp(db *store.DB, entry rdb.Entry) (found, same bool) {
	db, err := db.Select(entry.DB)
	if err != nil {
		return false, false
	}
	value, expireAt, err := db.Export(entry.Key)
	if err != nil {
		return false, false
	}
	return true, expireAt.IsZero() == entry.ExpireAt.IsZero() && alike(value, entry.Value)
}

// alike leaves out what a replay need not reproduce, such as the count that a HyperLogLog caches.
func alike(a, b object.Value) bool {
	if a.Type() != b.Type() {
		return false
	}
	switch a := a.(type) {
	case *object.String:
		x, y := a.String(), b.(*object.String).String()
		return x == y || strings.HasPrefix(x, "HYLL") && strings.HasPrefix(y, "HYLL")
	case *object.List:
		return slices.Equal(slices.Collect(a.All()), slices.Collect(b.(*object.List).All()))
	case *object.Set:
		return slices.Equal(slices.Sorted(a.All()), slices.Sorted(b.(*object.Set).All()))
	case *object.Hash:
		return maps.Equal(maps.Collect(a.All()), maps.Collect(b.(*object.Hash).All()))
	case *object.ZSet:
		return maps.Equal(maps.Collect(a.All()), maps.Collect(b.(*object.ZSet).All()))
	}
	return a.Len() == b.Len()
}
