package check

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/rdb"
)

// A Loss is the bytes of a file, from an offset on, that a repaired copy lacks.
type Loss struct {
	File
	From int64
}

// Repaired describes a repaired copy. The caller closes it.
type Repaired struct {
	*Data
	// Faults are the reasons for the Losses, other than a torn tail.
	Faults []error
	Losses []Loss
}

// Repair copies the longest prefix of the input's history that loads, byte for byte and in the
// input's shape. A snapshot has no such prefix, so one that is damaged is left out whole.
func (in *Input) Repair(ctx context.Context, dest string) (*Repaired, error) {
	dest, err := in.Destination(dest)
	if err != nil {
		return nil, err
	}
	r := &Repaired{}
	v, err := in.mend(ctx, r)
	if err != nil {
		return nil, err
	}
	if tail := r.Tail; tail != nil {
		v.truncate(tail.File, tail.Offset)
		r.Files[slices.Index(r.Source.Files, tail.File)].Size, r.Tail = tail.Offset, nil
	}
	for _, name := range in.view().names() {
		whole := in.files[name].size
		if kept, ok := v.files[name]; (!ok || kept.size < whole) && whole > 0 && !strings.HasSuffix(name, manifestSuffix) {
			r.Losses = append(r.Losses, Loss{File{name, whole - kept.size}, kept.size})
		}
	}
	r.Unread = nil
	if err := in.copy(v, dest); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// mend returns the first of the input's sources that loads, or of which a prefix does.
func (in *Input) mend(ctx context.Context, r *Repaired) (*view, error) {
	for _, v := range in.sources(ctx, r) {
		for r.Data == nil && len(v.files) > 0 {
			var err error
			if r.Data, err = in.load(ctx, v); IsDamage(err) {
				r.note(err)
				v.cut(err)
			} else if err != nil {
				return nil, err
			}
		}
		if r.Data != nil {
			return v, nil
		}
	}
	if len(r.Faults) == 0 {
		return nil, errEmpty
	}
	return nil, fmt.Errorf("no copy was written, since no consistent part can be told: %w", errors.Join(r.Faults...))
}

func (r *Repaired) note(fault error) {
	if !slices.ContainsFunc(r.Faults, func(known error) bool { return known.Error() == fault.Error() }) {
		r.Faults = append(r.Faults, fault)
	}
}

// sources returns a view of each place that the data may be in, the one that a store would use first.
func (in *Input) sources(ctx context.Context, r *Repaired) []*view {
	all := in.view()
	if in.shape == oneFile {
		return []*view{all}
	}
	views := []*view{all.log(), all.only(recovery.SingleName), all.only(recovery.DumpName)}
	data, err := in.load(ctx, all)
	var used string
	switch {
	case err == nil:
		r.Data, used = data, data.Source.Files[0]
	case errors.Is(err, recovery.ErrConflict):
		r.note(err)
		return nil // only the owner can choose
	case IsDamage(err):
		r.note(err)
		used, _, _ = all.locate(err)
	}
	i := slices.IndexFunc(views, func(v *view) bool { return v.files[used].src != nil })
	if i >= 0 && err != nil {
		views[i].latest = all.latest
		if views[i].cut(err); views[i].isEmpty() {
			views = append(slices.Delete(slices.Clone(views), i, i+1), views[i]) // a last resort
		}
	}
	return views[max(i, 0):]
}

func (v *view) isEmpty() bool {
	return !slices.ContainsFunc(v.names(), func(name string) bool {
		return v.files[name].size > 0 && !strings.HasSuffix(name, manifestSuffix)
	})
}

func (v *view) only(names ...string) *view {
	part := &view{files: map[string]file{}}
	for _, name := range names {
		if f, ok := v.files[name]; ok {
			part.files[name] = f
		}
	}
	return part
}

// log returns a view of the manifest and its parts, up to the first that is missing.
func (v *view) log() *view {
	path, m := v.manifest()
	if m == nil {
		return v.only()
	}
	names := []string{path}
	for _, part := range m.Parts() {
		name := recovery.InLog(part.Name)
		if _, ok := v.files[name]; !ok {
			break
		}
		names = append(names, name)
	}
	log := v.only(names...)
	log.keepParts(len(names) - 1)
	return log
}

func (v *view) manifest() (path string, m *aof.Manifest) {
	for _, path := range v.names() {
		if filepath.Dir(path) == aof.Dir && recovery.IsManifest(filepath.Base(path)) {
			m, _ = aof.ReadManifest(v.files[path].open())
			return path, m
		}
	}
	return "", nil
}

// keepParts drops all parts of the log but the first n.
func (v *view) keepParts(n int) {
	path, m := v.manifest()
	parts := m.Parts()
	if n == 0 {
		clear(v.files)
		return
	}
	for _, part := range parts[n:] {
		delete(v.files, recovery.InLog(part.Name))
	}
	m.History, m.Increments = nil, m.Increments[:len(m.Increments)-len(parts[n:])]
	v.files[path] = fileOf(m.Bytes())
}

// locate returns the file that a fault is in, and the offset before which it is sound, if any.
func (v *view) locate(fault error) (name string, offset int64, ok bool) {
	if e, ok := errors.AsType[*aof.DamageError](fault); ok {
		return e.File, e.Offset, true
	}
	if e, ok := errors.AsType[*recovery.CommandError](fault); ok {
		return e.File, e.Offset, true
	}
	if errors.As(fault, new(*rdb.Error)) {
		return v.latest, 0, false
	}
	return "", 0, false
}

// cut removes a fault and all that follows it. It always makes the view smaller.
func (v *view) cut(fault error) {
	name, offset, ok := v.locate(fault)
	before, isIncrement := len(v.files), false
	if _, m := v.manifest(); m != nil {
		index := slices.IndexFunc(m.Parts(), func(p aof.Part) bool { return recovery.InLog(p.Name) == name })
		isIncrement = index > 0 || index == 0 && m.Base == nil
		v.keepParts(index + 1)
	}
	hasPrefix := isIncrement || ok && offset > 0 && !isRewritten(name)
	if !hasPrefix || offset >= v.files[name].size && len(v.files) == before {
		clear(v.files)
		return
	}
	v.truncate(name, offset)
}

func (v *view) truncate(name string, size int64) {
	f := v.files[name]
	f.size = size
	v.files[name] = f
}
