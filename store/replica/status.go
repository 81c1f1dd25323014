package replica

import (
	"cmp"
	"errors"
	"time"
)

// State is what a link is doing.
type State string

// The states. In all but Stopped, the data that the replica has stays readable.
const (
	Connecting State = "connecting" // or waiting to try again
	Syncing    State = "syncing"    // receiving a full copy
	Streaming  State = "streaming"
	Stopped    State = "stopped" // for good: see [Replica.Err]
)

// Status describes a link to a primary.
type Status struct {
	State State
	Addr  string
	// ID names the primary's history, and Offset is how many bytes of that have been applied.
	ID     string
	Offset int64

	// Lag bounds how stale a read can be: every write that the primary had made so long ago is applied.
	// The primary is asked once a second, so a replica that keeps up shows up to a second. It grows while the link is down.
	Lag time.Duration
	// Behind is how many of the bytes that the primary had, when last asked, are not yet applied.
	Behind int64
	// LastHeard is when the primary last sent anything.
	LastHeard time.Time
	// LastError is why a connection last ended. It stays after the link is back.
	LastError error

	FullSyncs, PartialSyncs int64
	// Skipped counts what [Options.SkipUnsupported] has passed over, and LastSkipped describes the latest.
	Skipped     int64
	LastSkipped string
}

// Links describes each link: one, or in a Cluster one for each shard.
func (r *Replica) Links() []Status {
	var all []Status
	for _, l := range r.currentLinks() {
		all = append(all, l.status())
	}
	return all
}

// Status describes the link. Of several it gives the worst and the totals, with no Addr, ID or Offset.
func (r *Replica) Status() Status {
	all := r.Links()
	if len(all) == 0 {
		return Status{State: Connecting}
	}
	sum := all[0]
	for _, s := range all[1:] {
		sum.Addr, sum.ID, sum.Offset = "", "", 0
		if sum.State == Streaming && s.State != Streaming {
			sum.State, sum.LastError = s.State, s.LastError
		}
		if s.LastHeard.Before(sum.LastHeard) {
			sum.LastHeard = s.LastHeard
		}
		sum.Lag, sum.Behind = max(sum.Lag, s.Lag), sum.Behind+s.Behind
		sum.FullSyncs, sum.PartialSyncs = sum.FullSyncs+s.FullSyncs, sum.PartialSyncs+s.PartialSyncs
		sum.Skipped, sum.LastSkipped = sum.Skipped+s.Skipped, cmp.Or(sum.LastSkipped, s.LastSkipped)
		sum.LastError = cmp.Or(sum.LastError, s.LastError)
	}
	sum.LastError = cmp.Or(r.survey.err(), sum.LastError)
	return sum
}

func (l *link) status() Status {
	l.mu.Lock()
	p := l.progress
	l.mu.Unlock()
	s := p.Status
	s.State = cmp.Or(s.State, Connecting)
	if !p.asOf.IsZero() {
		s.Lag = time.Since(p.asOf)
	}
	if p.newest.id == p.ID {
		s.Behind = max(p.newest.offset-p.Offset, 0)
	}
	if err := l.replica.Err(); err != nil {
		s.State, s.LastError = Stopped, err
	}
	return s
}

// progress is what a link tells other goroutines.
type progress struct {
	Status
	asOf time.Time // all that the primary had then is applied
	// newest is the last mark, and awaited an earlier one, so that a replica which trails still reaches some.
	newest, awaited mark

	refused  bool // the last attempt was, and not just for now
	failures int  // of the network
}

// A mark is how far a primary had come, at a time or later.
type mark struct {
	id     string
	offset int64
	at     time.Time
}

func (p *progress) reached(m mark) bool { return m.id == p.ID && m.offset <= p.Offset }

// syncs changes whenever the history that is followed may have.
func (p *progress) syncs() int64 { return p.FullSyncs + p.PartialSyncs }

func (p *progress) reckon() {
	for _, m := range [...]mark{p.awaited, p.newest} {
		if p.reached(m) && m.at.After(p.asOf) {
			p.asOf = m.at
		}
	}
	if p.awaited.id != p.ID || p.reached(p.awaited) {
		p.awaited = p.newest
	}
}

func (p *progress) fail(err error) {
	p.State, p.LastError = Connecting, err
	if r, ok := errors.AsType[*refusal](err); ok {
		p.refused = !r.passing()
	} else if !errors.Is(err, errRepointed) {
		p.failures++
	}
}
