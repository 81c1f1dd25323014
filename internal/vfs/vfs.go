// Package vfs is the part of a file system that logs and snapshots need, so that tests can replace it.
//
// What a call did survives a kill of the process. It survives a power cut only once synced: a file's
// bytes and size by [Writer.Sync], and a name that was created, renamed or removed by [FS.SyncDir].
package vfs

import (
	"errors"
	"io"
	"time"
)

// ErrLocked means that a lock has another owner, in this process or another.
var ErrLocked = errors.New("locked by another owner")

// FS is a file system, safe for concurrent use. Its errors name the path, and wrap [io/fs.ErrNotExist]
// for a missing one. What it creates is private to the owner. Windows cannot rename, replace or remove
// a file that is open.
type FS interface {
	// MkdirAll makes a folder and its missing parents, and syncs their names.
	MkdirAll(dir string) error
	// List returns the names in a folder, sorted.
	List(dir string) ([]string, error)
	// Stat describes a file or folder.
	Stat(path string) (Info, error)
	// Open opens a file to read.
	Open(path string) (Reader, error)
	// Create makes a file, or empties the one that is there.
	Create(path string) (Writer, error)
	// Append opens a file that exists, to write at its end.
	Append(path string) (Writer, error)
	// Rename moves a file or folder, and replaces a file at the new path in one step.
	Rename(from, to string) error
	// Remove deletes a file or an empty folder.
	Remove(path string) error
	// SyncDir makes the names in a folder durable.
	SyncDir(dir string) error
	// Lock creates a file if need be and locks it until Close or the end of the process.
	// It never waits: its error wraps [ErrLocked].
	Lock(path string) (io.Closer, error)
}

// Info describes a file or folder.
type Info struct {
	Size    int64
	ModTime time.Time
	IsDir   bool
}

// Reader is a file open for reading.
type Reader interface {
	io.ReadCloser
	io.ReaderAt
	// Size returns the length that the file had when it was opened.
	Size() int64
}

// Writer is a file open for writing at its end. Sync may run while another goroutine writes.
type Writer interface {
	io.WriteCloser
	// Sync makes the file's bytes and size durable. After a failure, bytes may be lost that a later
	// Sync does not report.
	Sync() error
	// Truncate cuts the file to a size. Writes go on from there.
	Truncate(size int64) error
}

// ReadFile returns all of a small file.
func ReadFile(fsys FS, path string) ([]byte, error) {
	r, err := fsys.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(r)
	return data, errors.Join(err, r.Close())
}
