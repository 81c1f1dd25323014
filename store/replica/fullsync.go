package replica

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store"
)

// fullSync loads a copy beside the data that readers see, and then swaps it in. Until then the link keeps its offset.
func (s *session) fullSync(from mark) error {
	header, err := s.conn.expect('$', "PSYNC")
	if err != nil {
		return err
	}
	r := s.replica
	stage := r.follower.Stage()
	defer stage.Close()
	file := rdb.NewReader(s.conn.in, rdb.ReadOptions{Encodings: new(r.Options().Encodings), SkipUnsupported: r.opts.SkipUnsupported})
	if err := s.load(stage, file, header); err != nil {
		return s.blame(err)
	}
	selected, err := streamDatabase(file)
	if err != nil {
		return s.blame(err)
	}
	if err := s.commit(stage); err != nil {
		return err
	}
	s.selected, s.absent = selected, recovery.Absent{}
	for _, item := range file.Skipped() {
		s.skipped(s.absent.Note(item))
	}
	s.update(func(p *progress) {
		p.State, p.ID, p.Offset, p.asOf, p.FullSyncs = Streaming, from.id, from.offset, from.at, p.FullSyncs+1
	})
	return nil
}

func (s *session) commit(stage bridge.Stage) error {
	if s.shard != nil {
		return s.shard.commit(stage)
	}
	return s.replica.writer.AtomicAll(func(tx *store.Tx) error {
		stage.Commit(tx, nil)
		return nil
	})
}

// load reads a file whose header gives either its size, or a mark that follows it.
func (s *session) load(stage bridge.Stage, file *rdb.Reader, header string) error {
	end, marked := strings.CutPrefix(header, "EOF:")
	size, err := strconv.ParseInt(header, 10, 64)
	if marked && len(end) != idSize || !marked && (err != nil || size <= 0) {
		return fmt.Errorf("%w: its header is %.100q", rdb.ErrCorrupt, header)
	}
	if err := stage.Load(file, bridge.UnknownSize); err != nil { // a size that is only claimed bounds nothing
		return err
	}
	if !marked {
		if file.Offset() != size {
			return fmt.Errorf("%w: it has %d bytes, and %d were announced", rdb.ErrCorrupt, file.Offset(), size)
		}
		return nil
	}
	var got [idSize]byte
	if _, err := io.ReadFull(s.conn.in, got[:]); err != nil || string(got[:]) == end {
		return err
	}
	return fmt.Errorf("%w: its end mark is wrong", rdb.ErrCorrupt)
}

// blame stops the replica for a copy that arrived and is of no use, since each further one would cost the primary a fork.
func (s *session) blame(err error) error {
	if s.conn.readErr != nil {
		return fmt.Errorf("during a full sync: %w", s.conn.readErr)
	}
	if _, ok := errors.AsType[*rdb.Unsupported](err); ok {
		err = fmt.Errorf("%w: %w", err, ErrUnsupported)
	}
	return stopped(fmt.Errorf("the copy from %s: %w", s.conn.addr, err))
}

// streamDatabase returns the database that the stream starts in. A primary that is itself a replica sends no SELECT first.
func streamDatabase(file *rdb.Reader) (int, error) {
	index, ok := file.Aux("repl-stream-db")
	if !ok || index == "-1" {
		return 0, nil
	}
	return recovery.Selected([]string{"SELECT", index})
}

func (l *link) skipped(what string) {
	l.update(func(p *progress) { p.Skipped, p.LastSkipped = p.Skipped+1, what })
}
