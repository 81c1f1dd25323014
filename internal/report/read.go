package report

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/marrow/marrow/internal/trace"
	"github.com/marrow/marrow/rdb"
)

// The largest Options.
const (
	MaxDepth = 16
	MaxTop   = 10_000
)

const (
	maxWorkers = 4       // about as many as one reader can keep busy
	giantBatch = 4 << 20 // bytes
)

// Options shape a report.
type Options struct {
	Name      string    // of the file
	Separator string    // between the parts of a key; if empty, a key is one part
	Depth     int       // parts in a prefix, up to MaxDepth
	Top       int       // prefixes and keys to list, up to MaxTop
	Time      time.Time // what TTLs count from, if the file does not say when it was made
}

// Read reads src to the end of its snapshot. It reports nothing of a file that is not sound.
func Read(src io.Reader, opts Options) (*Report, error) {
	in := bufio.NewReaderSize(src, 64<<10)
	if err := recognize(in); err != nil {
		return nil, err
	}
	s := survey{opts: opts, skipped: map[string]int64{}}
	s.file = rdb.NewReader(in, rdb.ReadOptions{SkipUnsupported: true, OnSkip: s.skip})
	total, err := s.run()
	if err != nil {
		return nil, explain(err)
	}
	const markLen = 40 // of the mark that a server sends after a snapshot, and that `redis-cli --rdb -` passes on
	tail, _ := in.Peek(markLen + 1)
	isMark := len(tail) == markLen && strings.Trim(string(tail), "0123456789abcdef") == ""
	return s.report(total, len(tail) > 0 && !isMark)
}

// recognize names what people take for an RDB file.
func recognize(in *bufio.Reader) error {
	peeked, err := in.Peek(10)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch head := string(peeked); {
	case head == "":
		return errors.New("it is empty")
	case trace.Compression(head) != "":
		return fmt.Errorf("it is compressed with %s: unpack it first, or pipe it unpacked to `marrow report -`", trace.Compression(head))
	case head[0] == '*', strings.HasPrefix(head, "#m1"), strings.HasPrefix(head, "#TS"), strings.HasPrefix(head, "file "):
		return errors.New("it looks like an append-only file or its manifest: `marrow check --export` makes an RDB file of that")
	case head[0] != 'R' && head[0] != 'V': // the reader would call a short one cut short
		return fmt.Errorf("it is not an RDB file: it starts with %q", head)
	}
	return nil
}

func explain(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("it is cut short, or a length in it is damaged: %w", err)
	case errors.Is(err, rdb.ErrCorrupt):
		return fmt.Errorf("it is damaged: %w", err)
	case errors.Is(err, rdb.ErrVersion):
		return fmt.Errorf("it is not an RDB file of a known version: %w", err)
	}
	return err
}

// A survey is one pass over a file.
type survey struct {
	opts      Options
	file      *rdb.Reader
	timeIsOwn bool
	skipped   map[string]int64
}

// skip counts by feature and module, and past a few sorts by feature alone.
func (s *survey) skip(u rdb.Unsupported) {
	const maxSorts = 32
	what := string(u.Feature)
	if u.Name != "" && u.Feature != rdb.FunctionLibrary {
		if named := what + " " + quote(u.Name); len(s.skipped) < maxSorts || s.skipped[named] > 0 {
			what = named
		}
	}
	s.skipped[what]++
}

func (s *survey) run() (*census, error) {
	first := new(rdb.Batch)
	more, err := s.next(first)
	if err != nil {
		return nil, err
	}
	s.findTime() // which comes before the keys
	total := newCensus(s.opts)
	if !more {
		return total, nil
	}

	workers := make([]*census, min(runtime.GOMAXPROCS(0), maxWorkers))
	full, empty := make(chan *rdb.Batch, 2*len(workers)), make(chan *rdb.Batch, 2*len(workers))
	for range cap(empty) - 1 {
		empty <- new(rdb.Batch)
	}
	group, ctx := errgroup.WithContext(context.Background())
	for i := range workers {
		workers[i] = newCensus(s.opts)
		group.Go(func() error {
			for batch := range full {
				if err := workers[i].count(batch); err != nil {
					return err
				}
				empty <- batch
			}
			return nil
		})
	}
	readErr := s.deal(ctx, first, total, empty, full)
	close(full)
	if err := group.Wait(); err != nil { // it lies earlier in the file
		return nil, err
	}
	for _, worker := range workers {
		total.merge(worker)
	}
	return total, readErr
}

// deal hands out batches. It counts a giant one itself, so that only one is ever in memory.
func (s *survey) deal(ctx context.Context, batch *rdb.Batch, own *census, empty <-chan *rdb.Batch, full chan<- *rdb.Batch) error {
	for {
		if batch.Size() < giantBatch {
			full <- batch
			select {
			case batch = <-empty:
			case <-ctx.Done():
				return nil
			}
		} else if err := countGiant(own, batch); err != nil {
			return err
		}
		if more, err := s.next(batch); !more {
			return err
		}
	}
}

// countGiant keeps garbage from doubling a heap that one key has made large.
func countGiant(c *census, batch *rdb.Batch) error {
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	return c.count(batch)
}

func (s *survey) next(batch *rdb.Batch) (more bool, err error) {
	if err = s.file.ReadBatch(batch); err == io.EOF { //nolint:errorlint // a wrapped EOF is damage
		return false, nil
	}
	return err == nil, err
}

func (s *survey) findTime() {
	const year10000 = 253402300800
	text, _ := s.file.Aux("ctime")
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil && seconds > 0 && seconds < year10000 {
		s.opts.Time, s.timeIsOwn = time.Unix(seconds, 0), true
	}
}
