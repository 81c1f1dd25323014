package vfs

import (
	"errors"
	"io/fs"
	"syscall"
)

// Sync calls fdatasync, which spares the disk a write of the file's times.
func (w osWriter) Sync() error {
	conn, err := w.SyscallConn()
	if err != nil {
		return err
	}
	var failure error = syscall.EINTR
	err = conn.Control(func(fd uintptr) {
		for errors.Is(failure, syscall.EINTR) {
			failure = syscall.Fdatasync(int(fd))
		}
	})
	if err == nil {
		err = failure
	}
	if err != nil {
		return &fs.PathError{Op: "sync", Path: w.Name(), Err: err}
	}
	return nil
}
