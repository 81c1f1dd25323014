package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"
)

const usualMode = 0o666 // less the umask

// An output is where a page or a picture goes. It has no path if none is wanted.
type output struct {
	path string
	// inPlace is for what a new file must not replace, such as a pipe or a link to no file yet.
	inPlace bool
	// stream is standard output or error if the path leads there, so that all is written in order.
	stream io.Writer
}

// newOutput checks the path that a flag gives, so that a mistake shows before the long work.
func newOutput(cmd *cobra.Command, flag, input string) (output, error) {
	f := cmd.Flags().Lookup(flag)
	if !f.Changed {
		return output{}, nil
	}
	o := output{path: f.Value.String()}
	if o.path == "" || o.path[0] == '-' {
		return o, fmt.Errorf("--%s needs the name of a file to write, not %q", flag, o.path)
	}
	info, err := os.Stat(o.path)
	if err != nil {
		_, noLink := os.Readlink(o.path)
		o.inPlace = noLink == nil
	} else {
		o.stream = streamTo(cmd, info)
		o.inPlace = o.stream != nil || !info.Mode().IsRegular()
		if why := o.refusal(cmd, info, input); why != "" {
			return o, fmt.Errorf("--%s: %q %s", flag, o.path, why)
		}
	}
	if err := o.prepare(); err != nil {
		return o, failure{fmt.Errorf("--%s: cannot write %q: %w", flag, f.Value, cmp.Or(errors.Unwrap(err), err))}
	}
	return o, nil
}

func streamTo(cmd *cobra.Command, file fs.FileInfo) io.Writer {
	for _, stream := range []io.Writer{cmd.OutOrStdout(), cmd.ErrOrStderr()} {
		if info, err := statStream(stream); err == nil && os.SameFile(info, file) {
			return stream
		}
	}
	return nil
}

// refusal says why what is already at the path must not be written to, if there is a reason.
func (o output) refusal(cmd *cobra.Command, info fs.FileInfo, input string) string {
	switch in, err := statInput(cmd, input); {
	case info.IsDir():
		return "is a folder"
	case err == nil && os.SameFile(in, info) && info.Mode().IsRegular():
		return "is the input, which is never overwritten"
	case !o.inPlace && info.Size() > 0 && !isMarkup(o.path): // as after --html *.rdb
		return "holds something other than a page or a picture: remove it first, or give another name"
	}
	return ""
}

func isMarkup(path string) bool {
	if slices.Contains([]string{".html", ".htm", ".svg"}, strings.ToLower(filepath.Ext(path))) {
		return true
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }() // it was only read
	var first [1]byte
	_, _ = f.Read(first[:])
	return first[0] == '<'
}

// prepare follows any link, so that it stays one, and tries the permissions that write will need.
func (o *output) prepare() error {
	if o.inPlace {
		return nil
	}
	if target, err := filepath.EvalSymlinks(o.path); err == nil {
		o.path = target
	}
	if f, err := os.OpenFile(o.path, os.O_WRONLY, 0); err == nil { // a rename would ignore that it is read-only
		_ = f.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	probe, err := os.CreateTemp(filepath.Dir(o.path), ".marrow-")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// write takes the results of a function that renders.
func (o output) write(content []byte, err error) error {
	switch {
	case err != nil:
		return err
	case o.stream != nil:
		_, err = o.stream.Write(content)
		return err
	case o.inPlace:
		return os.WriteFile(o.path, content, usualMode)
	}
	return maybe.WriteFile(o.path, content, usualMode)
}
