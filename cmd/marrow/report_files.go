package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"
)

// readInput lets read have a file, or standard input for -, while a bar counts its bytes. Errors name the input.
func readInput(cmd *cobra.Command, path string, size int64, read func(name string, in io.Reader) error) error {
	name, in := "standard input", cmd.InOrStdin()
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }()
		name, in = path, f
	}
	bar := newProgress(cmd.ErrOrStderr(), "reading", size)
	err := read(name, io.TeeReader(in, meter(func(bytes int) { _ = bar.Add(bytes) })))
	_ = bar.Finish()
	if err != nil && !errors.As(err, new(*os.PathError)) { // which names the file itself
		err = fmt.Errorf("%s: %w", name, err)
	}
	return err
}

// A meter is a writer that cannot fail, unlike a bar whose file has outgrown it.
type meter func(bytes int)

func (m meter) Write(b []byte) (int, error) {
	m(len(b))
	return len(b), nil
}

func statInput(cmd *cobra.Command, path string) (fs.FileInfo, error) {
	if path != "-" {
		return os.Stat(path)
	}
	if f, ok := cmd.InOrStdin().(*os.File); ok {
		return f.Stat()
	}
	return nil, errors.ErrUnsupported
}

// An output is the path of a file that is written whole or not at all. It is empty if none is wanted.
type output string

// newOutput checks the path that a flag gives, so that a mistake shows before the long work.
func newOutput(cmd *cobra.Command, flag, input string) (output, error) {
	f := cmd.Flags().Lookup(flag)
	if !f.Changed {
		return "", nil
	}
	path := f.Value.String()
	if path == "" || path[0] == '-' {
		return "", fmt.Errorf("--%s needs the name of a file to write, not %q", flag, path)
	}
	if info, err := os.Stat(path); err == nil {
		if in, err := statInput(cmd, input); err == nil && os.SameFile(in, info) {
			return "", fmt.Errorf("--%s: %q is the input, which is never overwritten", flag, path)
		}
		if !info.Mode().IsRegular() {
			return "", fmt.Errorf("--%s: %q is not a regular file", flag, path)
		}
		if target, err := filepath.EvalSymlinks(path); err == nil { // so that a link stays one
			path = target
		}
	}
	probe, err := os.CreateTemp(filepath.Dir(path), ".marrow-")
	if err != nil {
		return "", failure{fmt.Errorf("--%s: cannot write in %q: %w", flag, filepath.Dir(path), errors.Unwrap(err))}
	}
	return output(path), errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// write takes the results of a function that renders.
func (o output) write(content []byte, err error) error {
	if err != nil {
		return err
	}
	return atomic.WriteFile(string(o), bytes.NewReader(content))
}
