package aof

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/vfs"
	"github.com/marrow/marrow/internal/vfs/vfstest"
)

func encode(args ...string) string {
	text := fmt.Appendf(nil, "*%d\r\n", len(args))
	for _, arg := range args {
		text = fmt.Appendf(text, "$%d\r\n%s\r\n", len(arg), arg)
	}
	return string(text)
}

// commands encodes lines of words.
func commands(lines ...string) (text string) {
	for _, line := range lines {
		text += encode(strings.Fields(line)...)
	}
	return text
}

func add(l *Log, lines ...string) bridge.Position { return l.Append([]byte(commands(lines...)), 0, 0) }

func create(tb testing.TB, disk *vfstest.FS, name string) vfs.Writer {
	tb.Helper()
	disk.Put(name, nil)
	f, err := disk.Append(name)
	require.NoError(tb, err)
	return f
}

func contents(tb testing.TB, disk *vfstest.FS, name string) string {
	tb.Helper()
	data, err := vfs.ReadFile(disk, name)
	require.NoError(tb, err)
	return string(data)
}

// A result is all that a reader says about a file. Each unit is its commands, joined by "; ".
type result struct {
	units   []string
	offsets []int64
	end     End
	damage  *DamageError
}

func read(tb testing.TB, file string) (res result) {
	tb.Helper()
	r := NewReader("log", strings.NewReader(file), 0, int64(len(file)))
	for {
		unit, err := r.Next()
		if err != nil {
			if res.end = r.End(); !errors.Is(err, io.EOF) {
				require.ErrorAs(tb, err, &res.damage)
			}
			return res
		}
		var lines []string
		for _, args := range unit.Commands {
			lines = append(lines, strings.Join(args, " "))
		}
		res.units = append(res.units, strings.Clone(strings.Join(lines, "; ")))
		res.offsets = append(res.offsets, unit.Offset)
	}
}

type memoryFile struct{ bytes.Buffer }

func (*memoryFile) Sync() error          { return nil }
func (*memoryFile) Close() error         { return nil }
func (*memoryFile) Truncate(int64) error { return errors.ErrUnsupported }

// extend opens a file as recovery does, and appends encoded units in database 0.
func extend(tb testing.TB, file string, units ...string) string {
	tb.Helper()
	res := read(tb, file)
	require.Nil(tb, res.damage)
	var f memoryFile
	l := NewLog(&f, res.end, No)
	for _, unit := range units {
		l.Append([]byte(unit), 0, 0)
	}
	require.NoError(tb, l.Close())
	return file[:res.end.Offset] + f.String()
}
