package recovery

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// Result is a folder's data in a store that waits for [bridge.Recovery.Finish]. The caller closes DB.
type Result struct {
	*Loader
	// Source is where the data was, or nil in a new folder. Ends describes each of its files.
	Source *Source
	Ends   []aof.End
	Tail   *Tail
	// Keys counts what was loaded, and Expired what was then freed.
	Keys, Expired int64
	// Notices are about files that were not loaded, though they might have been meant to be.
	Notices []error
}

// Tail is the end of a file that holds no whole unit.
type Tail struct {
	File         string
	Offset, Size int64
	// Clean means that it is the start of a unit, and nothing else.
	Clean bool
}

// Load reads the folder into a new store, and frees what has expired.
func (f *Folder) Load(ctx context.Context, opts Options) (*Result, error) {
	for sources := f.contenders(); ; sources = sources[1:] {
		loader, err := NewLoader(opts)
		if err != nil {
			return nil, err
		}
		r := &Result{Loader: loader}
		chosen, err := f.try(ctx, r, sources)
		if chosen && err == nil {
			if err = r.settle(); err == nil {
				return r, nil
			}
		}
		if err := errors.Join(err, r.DB.Close()); err != nil {
			return nil, err
		}
	}
}

// try loads the first of the sources, and reports false if it is empty and gives way to the rest.
func (f *Folder) try(ctx context.Context, r *Result, sources []*Source) (chosen bool, err error) {
	if len(sources) == 0 {
		if len(f.lookalikes) > 0 {
			r.Notices = append(r.Notices, fmt.Errorf("the store starts empty: %q is not loaded unless it is named %s or %s",
				f.lookalikes[0], DumpName, SingleName))
		}
		return true, nil
	}
	if r.Source = sources[0]; r.Source == f.Dump { // nothing follows it, or is compared with it
		r.within = limitsIn(r.opts.Store).binding(r.Source)
	}
	if err := f.loadSource(ctx, r); err != nil {
		return false, err
	}
	r.Keys = r.DB.Stats().Keys
	rivals := sources[1:]
	if len(rivals) > 0 && r.Keys == 0 && len(r.Skipped) == 0 &&
		(f.neverUsed(r) || slices.ContainsFunc(rivals, r.predates)) {
		return false, nil
	}
	for _, rival := range rivals {
		if err := f.weigh(ctx, r, rival); err != nil {
			return false, err
		}
	}
	return true, nil
}

// neverUsed tells a log that is empty because it is new from one whose keys were all deleted.
func (f *Folder) neverUsed(r *Result) bool {
	if r.Source != f.Log {
		return r.Ends[0].Offset == 0
	}
	rewritten := f.Manifest.Base != nil && f.Manifest.Base.Seq > 1
	return r.Commands == 0 && !rewritten
}

// predates reports whether a rival is known to have come after the last write to the source.
func (r *Result) predates(rival *Source) bool {
	if r.Source.Note != nil && !r.Ends[len(r.Ends)-1].Plain {
		return true // marrow was the last to write, and would have noted it
	}
	return rival.newerThan(r.Source) || r.Source.Name == SingleName && rival.Note != nil
}

// weigh refuses to pass over a rival that is later than the source and differs from it.
func (f *Folder) weigh(ctx context.Context, r *Result, rival *Source) error {
	difference := "another log"
	if rival == f.Dump {
		var err error
		if difference, err = f.compareDump(ctx, r.DB); errors.Is(err, ErrDamaged) {
			r.Notices = append(r.Notices, fmt.Errorf("%s is loaded, and not %w", r.Source.Name, err))
			return nil
		} else if err != nil || difference == "" {
			return err
		}
	}
	if r.predates(rival) {
		return refuse(ErrConflict, "%[1]s arrived after %[2]s and holds other data (%[3]s): move %[1]s away to keep what is in %[2]s, or move %[2]s away to load %[1]s",
			rival.Name, r.Source.Name, difference)
	}
	r.Notices = append(r.Notices, fmt.Errorf("%[2]s is loaded, and not %[1]s, which seems older: to load that instead, move %[2]s away", rival.Name, r.Source.Name))
	return nil
}

func (f *Folder) loadSource(ctx context.Context, r *Result) error {
	for _, name := range r.Source.Files {
		file, err := f.FS.Open(f.Path(name))
		if err != nil {
			return err
		}
		end, err := r.File(ctx, name, file, file.Size())
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		r.Ends = append(r.Ends, end)
	}
	return f.checkEnds(r)
}

// checkEnds allows a file to be short only where a crash can leave it so: in the last one that was written to.
func (f *Folder) checkEnds(r *Result) error {
	last := len(r.Ends) - 1
	for last > 0 && r.Ends[last].Offset+r.Ends[last].Torn == 0 {
		last--
	}
	for i, end := range r.Ends {
		name, sealed := r.Source.Files[i], i < last
		var want int64
		if r.Source == f.Log {
			part := f.Manifest.Parts()[i]
			if isBase := i == 0 && f.Manifest.Base != nil; isBase {
				sealed = len(r.Ends) > 1
			} else if r.Source.Note != nil {
				want = r.Source.Note.Sizes[part.Seq]
			}
		}
		if sealed && (end.Torn > 0 || end.Offset < want) {
			return fromLog(&aof.DamageError{File: name, Offset: end.Offset, Reason: "it is cut short, and a later file goes on from it"})
		}
		if end.Torn > 0 {
			r.Tail = &Tail{File: name, Offset: end.Offset, Size: end.Torn, Clean: end.Clean}
		}
	}
	return nil
}

func (r *Result) settle() error {
	need, fits := r.Recovery.Settle()
	kept := r.DB.Stats().Keys
	r.Keys, r.Expired = kept+r.evicted, r.Keys-kept+r.expired
	limits := LimitsOf(r.DB)
	most := limits.binding(r.Source)
	if !fits && kept > 0 && (exceeds(need.Memory, most.Memory) || exceeds(need.Keys, most.Keys)) {
		return tooLarge("the data", need, limits)
	}
	return nil
}

func exceeds(need, limit int64) bool { return limit > 0 && need > limit }

func tooLarge(what string, need bridge.Need, limits Limits) error {
	const advice = "raise the limit, or choose a policy that can evict them"
	if exceeds(need.Keys, limits.Keys) {
		return refuse(store.ErrOOM, "%s needs %d keys and %d bytes, and MaxKeys is %d: %s", what, need.Keys, need.Memory, limits.Keys, advice)
	}
	return refuse(store.ErrOOM, "%s needs %d bytes, and MaxMemory is %d: %s", what, need.Memory, limits.Memory, advice)
}
