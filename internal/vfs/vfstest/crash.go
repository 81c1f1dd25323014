package vfstest

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
)

// change is a create, a remove, or a rename within a folder. It reaches the disk whole or not at all.
type change struct {
	from, to string
	node     *node
}

func (c change) apply(names map[string]*node) {
	delete(names, c.from)
	if c.to != "" {
		names[c.to] = c.node
	}
	for path, n := range names {
		if moved := c.move(path); moved != path {
			delete(names, path)
			names[moved] = n
		}
	}
}

// move returns where a path is after the change, which may rename a folder around it.
func (c change) move(path string) string {
	if rest, ok := strings.CutPrefix(path, c.from+string(filepath.Separator)); ok && c.from != "" && c.to != "" {
		return filepath.Join(c.to, rest)
	}
	return path
}

func (f *FS) change(c change) {
	c.apply(f.names)
	f.pending = append(f.pending, c)
}

func (f *FS) syncDir(dir string) {
	var rest []change
	for _, c := range f.pending {
		if filepath.Dir(cmp.Or(c.to, c.from)) != dir {
			rest = append(rest, c)
			continue
		}
		c.apply(f.durable)
		for i, earlier := range rest {
			rest[i] = change{c.move(earlier.from), c.move(earlier.to), earlier.node}
		}
	}
	f.pending = rest
}

// Kill returns a copy as the next process would find it if this one died now. What was not synced is
// there, and is still not synced. The copy has no hook, locks or open files, and counts from zero.
func (f *FS) Kill() *FS {
	f.mu.Lock()
	defer f.mu.Unlock()
	twins := map[*node]*node{}
	twin := func(n *node) *node {
		if twins[n] == nil {
			c := *n
			c.data, c.handles, c.locker = slices.Clip(n.data), 0, nil
			twins[n] = &c
		}
		return twins[n]
	}
	clone := New()
	for path, n := range f.names {
		clone.names[path] = twin(n)
	}
	for path, n := range f.durable {
		clone.durable[path] = twin(n)
	}
	for _, c := range f.pending {
		clone.pending = append(clone.pending, change{c.from, c.to, twin(c.node)})
	}
	return clone
}

// Damage is what a power cut does to the bytes that were not synced.
type Damage string

// With Lost, no unsynced create, rename, remove or truncation has happened. With the others, each may have.
const (
	Lost    Damage = "lost"    // all are gone
	Kept    Damage = "kept"    // all are there
	Cut     Damage = "cut"     // the file ends somewhere among them
	Zeroed  Damage = "zeroed"  // from somewhere on they are zeros
	Garbled Damage = "garbled" // a run of them is noise, and good ones may follow it
)

// Damages lists every kind.
func Damages() []Damage { return []Damage{Lost, Kept, Cut, Zeroed, Garbled} }

// PowerCut returns a copy as it might be after a power cut now. The seed decides what chance does.
func (f *FS) PowerCut(damage Damage, seed uint64) *FS {
	f.mu.Lock()
	defer f.mu.Unlock()
	rng := rand.New(rand.NewPCG(seed, 0))
	names := maps.Clone(f.durable)
	for _, c := range f.pending {
		if damage != Lost && rng.IntN(2) == 0 {
			c.apply(names)
		}
	}
	clone := New()
	for _, path := range slices.Sorted(maps.Keys(names)) {
		if _, err := clone.find(filepath.Dir(path), true); err == nil {
			n := names[path]
			data := slices.Clip(n.survivor(damage, rng))
			clone.names[path] = &node{dir: n.dir, modified: n.modified, data: data, disk: data, clean: len(data)}
		}
	}
	clone.durable = maps.Clone(clone.names)
	return clone
}

func (n *node) survivor(damage Damage, rng *rand.Rand) []byte {
	if truncated := n.clean < len(n.disk); damage == Lost || truncated && rng.IntN(2) == 0 {
		return n.disk
	}
	data := slices.Clone(n.written())
	at := n.clean + rng.IntN(len(data)-n.clean+1)
	switch damage {
	case Cut:
		data = data[:at]
	case Zeroed:
		clear(data[at:])
	case Garbled:
		for i := range rng.IntN(len(data) - at + 1) {
			data[at+i] = byte(rng.Uint32())
		}
	}
	return data
}

// Files returns a copy of every file by its path. It is not counted as an operation.
func (f *FS) Files() map[string][]byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	files := map[string][]byte{}
	for path, n := range f.names {
		if !n.dir {
			files[path] = append([]byte{}, n.data...)
		}
	}
	return files
}

// Put stores a copy of a file durably, and makes its folders. It is not counted as an operation.
func (f *FS) Put(path string, data []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	path, data = filepath.Clean(path), slices.Clip(slices.Clone(data))
	if err := f.mkdirAll(filepath.Dir(path)); err != nil {
		panic(err)
	}
	n := &node{data: data, disk: data, clean: len(data)}
	n.truncate(len(data)) // sets the time
	f.change(change{to: path, node: n})
	f.syncDir(filepath.Dir(path))
}
