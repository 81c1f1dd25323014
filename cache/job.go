package cache

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// job is the context of one call of a loader. It has the values of the caller that started it, and a
// life of its own. Most of it is made on first use, so a loader that ignores it pays for none.
type job struct {
	parent context.Context
	source *source // says whose job it is
	live   atomic.Pointer[liveJob]
}

type liveJob struct {
	context.Context
	cancel   context.CancelCauseFunc
	urgent   chan struct{} // says that a loader which holds one of MaxLoads waits for this one
	untime   atomic.Pointer[func()]
	finished atomic.Bool // its loader has returned, which a cancelled one may not have
	waitsFor []*job      // under waits
}

// over is the state of every job that ended unused.
var over = func() *liveJob {
	l := newLiveJob()
	l.urgent = nil
	l.finished.Store(true)
	l.cancel(nil)
	return l
}()

func newLiveJob() *liveJob {
	l := &liveJob{urgent: make(chan struct{}, 1)}
	l.Context, l.cancel = context.WithCancelCause(context.Background())
	return l
}

func (j *job) state() *liveJob {
	if j.live.Load() == nil {
		j.live.CompareAndSwap(nil, newLiveJob())
	}
	return j.live.Load()
}

func (j *job) Deadline() (time.Time, bool) { return time.Time{}, false }
func (j *job) Done() <-chan struct{}       { return j.state().Done() }
func (j *job) Err() error                  { return j.state().Err() }

// jobKey finds the nearest job of one cache, or with no source, of any.
type jobKey struct{ source *source }

func (j *job) Value(key any) any {
	if k, ok := key.(jobKey); ok && (k.source == nil || k.source == j.source) {
		return j
	}
	v := j.parent.Value(key)
	if _, suspect := v.(context.Context); suspect || j.live.Load() != nil {
		if own := j.state().Value(key); own != nil { // package context is looking for the nearest cancellation
			return own
		}
	}
	return v
}

func jobOf(ctx context.Context, s *source) *job {
	j, _ := ctx.Value(jobKey{s}).(*job)
	return j
}

// abort cancels a job that may be running.
func (j *job) abort(cause error) { j.state().cancel(cause) }

// finish ends a job whose loader has returned.
func (j *job) finish() {
	if !j.live.CompareAndSwap(nil, over) {
		j.state().finished.Store(true)
		j.abort(nil)
		j.stopTimer()
	}
}

// setTimer keeps a way to cancel a timer, for when the job finishes.
func (j *job) setTimer(cancel func()) {
	if l := j.state(); l == over {
		cancel()
	} else if l.untime.Store(&cancel); l.Err() != nil {
		cancel()
	}
}

func (j *job) stopTimer() {
	if cancel := j.state().untime.Load(); cancel != nil {
		(*cancel)()
	}
}

// hurry lets a job run without waiting for one of MaxLoads.
func (j *job) hurry() {
	select {
	case j.state().urgent <- struct{}{}:
	default:
	}
}

// waits guards the graph of which loaders wait for which. A cycle may run through several caches.
var waits sync.Mutex

// waitFor notes that j's loader waits for another, unless that would close a cycle.
func (j *job) waitFor(other *job) bool {
	waits.Lock()
	defer waits.Unlock()
	l := j.state()
	if l == over {
		return true
	}
	if other.reaches(j, map[*job]bool{}) {
		return false
	}
	l.waitsFor = append(l.waitsFor, other)
	return true
}

func (j *job) stopWaitingFor(other *job) {
	waits.Lock()
	defer waits.Unlock()
	l := j.state()
	if i := slices.Index(l.waitsFor, other); i >= 0 {
		l.waitsFor = slices.Delete(l.waitsFor, i, i+1)
	}
}

func (j *job) reaches(goal *job, seen map[*job]bool) bool {
	l := j.state()
	if seen[j] || l.Err() != nil { // nobody waits for a job that has ended
		return false
	}
	seen[j] = true
	return j == goal || slices.ContainsFunc(l.waitsFor, func(next *job) bool { return next.reaches(goal, seen) })
}
