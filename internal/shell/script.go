package shell

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/marrow/marrow/internal/mem"
)

// longestLine has room for the largest string and its command.
const longestLine = 513 << 20

// Script runs each line of r. It goes on after a command fails, and then returns an error at the end.
func (s *Session) Script(ctx context.Context, r io.Reader) error {
	in := bufio.NewReaderSize(transform.NewReader(flushing{r, s.out}, unicode.BOMOverride(transform.Nop)), 64<<10)
	var failures, first int
	for number, more := 1, true; more && !s.ended && ctx.Err() == nil; number++ {
		line, err := readLine(in, longestLine)
		if more = err == nil; !more && !errors.Is(err, io.EOF) {
			_ = s.out.Flush()
			return fmt.Errorf("line %d: %w", number, err)
		}
		if !s.line(ctx, line) {
			failures, first = failures+1, cmp.Or(first, number)
		}
	}
	switch err := errors.Join(s.out.Flush(), ctx.Err()); {
	case err != nil:
		return err
	case failures == 1:
		return fmt.Errorf("line %d failed", first)
	case failures > 1:
		return fmt.Errorf("line %d failed, and %d more after it", first, failures-1)
	case s.main.conn.InMulti():
		return errors.New("the input ended after MULTI with no EXEC, so the queued commands did not run")
	}
	return nil
}

// flushing writes the replies so far before it waits for input, which may depend on them.
type flushing struct {
	in  io.Reader
	out *bufio.Writer
}

func (f flushing) Read(p []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	return f.in.Read(p)
}

// readLine is [bufio.Reader.ReadString] with a limit. A Scanner would search a long line again after each read.
func readLine(in *bufio.Reader, limit int) (string, error) {
	var line []byte
	for {
		part, err := in.ReadSlice('\n')
		if len(line)+len(part) > limit {
			return "", fmt.Errorf("it is longer than %d bytes", limit)
		}
		if line = append(line, part...); !errors.Is(err, bufio.ErrBufferFull) {
			return mem.String(line), err
		}
	}
}
