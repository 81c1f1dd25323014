package recovery

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/marrow/marrow/internal/vfs"
	"github.com/marrow/marrow/rdb"
)

// Source is one of the places that a folder's data may be in.
type Source struct {
	// Name is what messages call it, and Files are in the order of loading. Both are relative to the folder.
	Name  string
	Files []string
	// Print is a fingerprint, which a copy shares.
	Print string
	// Note is nil unless marrow wrote the source.
	Note *Note

	changed time.Time // the last write to a log, or the moment that a snapshot shows
}

// edge is how much of each end of a file goes into its fingerprint. An RDB has its
// aux fields at one end, and a checksum of everything at the other.
const edge = 4 << 10

// Describe returns the source that is one file, or nil if there is none.
func Describe(fsys vfs.FS, dir, name string) (*Source, error) {
	path := filepath.Join(dir, name)
	info, err := fsys.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir:
		return nil, fmt.Errorf("%q is a folder, and must be a file", name)
	}
	ends, err := readEnds(fsys, path)
	if err != nil {
		return nil, err
	}
	s := &Source{Name: name, Files: []string{name}, Print: fingerprint(ends), changed: info.ModTime}
	s.readAux(ends[:min(len(ends), edge)])
	return s, nil
}

// readEnds returns the head of a file, its tail and its length.
func readEnds(fsys vfs.FS, path string) (ends []byte, err error) {
	r, err := fsys.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	n := min(r.Size(), edge)
	ends = make([]byte, 2*n)
	_, err = io.ReadFull(io.MultiReader(io.NewSectionReader(r, 0, n), io.NewSectionReader(r, r.Size()-n, n)), ends)
	return strconv.AppendInt(ends, r.Size(), 10), err
}

func fingerprint(b []byte) string { return strconv.FormatUint(xxh3.Hash(b), 16) }

// readAux takes what it can from the head of a file that may be an RDB. Loading it reports any damage.
func (s *Source) readAux(head []byte) {
	r := rdb.NewReader(bytes.NewReader(head), rdb.ReadOptions{SkipUnsupported: true})
	_, _ = r.Next()
	note, _ := r.Aux(NoteName)
	s.Note = parseNote(note)
	ctime, _ := r.Aux("ctime")
	if seconds, err := strconv.ParseInt(ctime, 10, 64); err == nil && s.Name == DumpName {
		s.changed = time.Unix(seconds, 0)
	}
}

// clockSlack allows for file systems whose times are coarse.
const clockSlack = 2 * time.Second

func (s *Source) newerThan(other *Source) bool { return s.changed.After(other.changed.Add(clockSlack)) }
