package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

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
	err := read(name, io.TeeReader(in, bar))
	bar.erase()
	if err != nil && !errors.As(err, new(*os.PathError)) { // which names the file itself
		err = fmt.Errorf("%s: %w", name, err)
	}
	return err
}

func statInput(cmd *cobra.Command, path string) (fs.FileInfo, error) {
	if path != "-" {
		return os.Stat(path)
	}
	return statStream(cmd.InOrStdin())
}

func statStream(stream any) (fs.FileInfo, error) {
	if f, ok := stream.(*os.File); ok {
		return f.Stat()
	}
	return nil, errors.ErrUnsupported
}
