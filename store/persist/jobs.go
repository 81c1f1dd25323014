package persist

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// A job is saving or rewriting. One runs at a time, on the caller's goroutine or in the background.
type job struct {
	JobStatus // under DB.mu
	retryAt   time.Time
	taken     func() // tells whoever queued it of that instant, or that there will be none
	owed      bool   // it failed in the background, or writes wait for it

	name string
	// work calls taken at the instant that its snapshot shows.
	work func(ctx context.Context, taken func()) error
	// longestPause bounds the wait before it is tried again.
	longestPause time.Duration
}

func (j *job) dequeue() (taken func()) {
	if !j.Queued {
		return func() {}
	}
	j.Queued = false
	return j.taken
}

const (
	checkEvery = time.Second
	firstPause = 5 * time.Second
)

func (db *DB) start() {
	db.save = job{name: "save", work: db.writeDump, longestPause: time.Minute}
	db.rewrite = job{name: "rewrite", work: db.rewriteLog, longestPause: time.Hour}
	db.lifetime, db.endLifetime = context.WithCancelCause(context.Background())
	db.background.Go(db.serve)
	if db.log != nil {
		db.background.Go(db.watchLog)
	}
}

// Save writes dump.rdb, after any job that is running, while writes go on. Do not call it inside a transaction.
func (db *DB) Save() error { return db.runInTurn(&db.save) }

// Rewrite replaces the log with a snapshot and the writes that follow it, after any job
// that is running. Writes go on meanwhile. Do not call it inside a transaction.
func (db *DB) Rewrite() error {
	if db.log == nil {
		return ErrNoLog
	}
	return db.runInTurn(&db.rewrite)
}

// BgSave starts [DB.Save] in the background, or queues it behind a rewrite. [DB.Status] has the outcome.
func (db *DB) BgSave() error { return db.queue(&db.save, func() {}) }

// bgSave is [DB.BgSave] with a channel that is closed once later writes cannot be in that save.
func (db *DB) bgSave() (cut <-chan struct{}, err error) {
	taken := make(chan struct{})
	return taken, db.queue(&db.save, sync.OnceFunc(func() { close(taken) }))
}

// BgRewriteAOF starts [DB.Rewrite] in the background, or queues it behind a save. [DB.Status] has the outcome.
func (db *DB) BgRewriteAOF() error {
	if db.log == nil {
		return ErrNoLog
	}
	return db.queue(&db.rewrite, func() {})
}

// saveNext is BgSave, even behind a save that is running, whose snapshot is too old.
func (db *DB) saveNext() {
	db.mu.Lock()
	defer db.mu.Unlock()
	if !db.save.Queued {
		db.save.Queued, db.save.taken = true, func() {}
	}
	db.wake.Ring()
}

func (db *DB) queue(j *job, taken func()) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	switch {
	case db.lifetime.Err() != nil:
		return store.ErrClosed
	case j.Running || j.Queued:
		return ErrBusy
	}
	j.Queued, j.taken = true, taken
	db.wake.Ring()
	return nil
}

// hold waits for the turn. A job needs the store's locks, so the caller must have none.
func (db *DB) hold(ctx context.Context) (release func(), err error) {
	select {
	case db.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-db.lifetime.Done():
		return nil, store.ErrClosed
	}
	release = func() { <-db.turn }
	if db.lifetime.Err() != nil {
		release()
		return nil, store.ErrClosed
	}
	return release, nil
}

func (db *DB) runInTurn(j *job) error {
	release, err := db.hold(db.lifetime)
	if err != nil {
		return err
	}
	defer release()
	return db.run(db.lifetime, j)
}

// run needs the turn. It answers any request that is queued, as it starts after that was made.
func (db *DB) run(ctx context.Context, j *job) error {
	db.mu.Lock()
	taken := j.dequeue()
	j.Running, j.Started = true, time.Now()
	db.mu.Unlock()
	defer taken()

	err := j.work(ctx, taken)

	db.mu.Lock()
	defer db.mu.Unlock()
	j.Running, j.Took = false, time.Since(j.Started)
	switch {
	case err == nil:
		j.Done, j.Failures, j.Err, j.retryAt, j.owed = j.Done+1, 0, nil, time.Time{}, false
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		j.retryAt = time.Now().Add(min(firstPause<<min(j.Failures, 10), j.longestPause))
		j.Failures, j.Err = j.Failures+1, fmt.Errorf("persist: %s: %w", j.name, err)
	}
	db.guardWrites()
	return j.Err
}

// serve runs the jobs that are queued or due, until the DB closes.
func (db *DB) serve() {
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	for {
		select {
		case <-db.lifetime.Done():
			return
		case <-db.wake:
		case <-ticker.C:
		}
		db.runIf(&db.save, db.saveDue)
		db.runIf(&db.rewrite, db.rewriteDue)
	}
}

func (db *DB) runIf(j *job, due func(Status) bool) {
	release, err := db.hold(db.lifetime)
	if err != nil {
		return
	}
	status := db.Status()
	db.mu.Lock()
	queued, owed, paused := j.Queued, j.owed, time.Now().Before(j.retryAt)
	db.mu.Unlock()
	if queued || !paused && status.LogErr == nil && (owed || due(status)) {
		err = db.run(db.lifetime, j)
		db.mu.Lock()
		j.owed = err != nil
		db.mu.Unlock()
	}
	release()
	if err != nil && err != store.ErrClosed { //nolint:errorlint // run returns it bare for a job that Close has aborted
		db.report(err)
	}
}

func (db *DB) saveDue(s Status) bool {
	age := time.Since(s.LastSave)
	ripe := slices.DeleteFunc(s.SaveRules, func(r SaveRule) bool { return age < r.After })
	if len(ripe) == 0 {
		return false
	}
	least := slices.MinFunc(ripe, func(a, b SaveRule) int { return cmp.Compare(a.Changes, b.Changes) })
	return db.Stats().Changes-s.SavedChanges >= least.Changes
}

func (db *DB) rewriteDue(s Status) bool {
	return !s.SnapshotOnly && s.RewriteRule.due(s.LogSize, s.BaseSize)
}

// watchLog reports the log's failure, which no writer may be there to hear of.
func (db *DB) watchLog() {
	select {
	case <-db.lifetime.Done():
		return
	case <-db.log.Failed():
	}
	release, err := db.hold(db.lifetime)
	if err != nil {
		return // Close returns it
	}
	db.folder.distrust(db.log.Err())
	release()
	db.report(bridge.LogFailed(db.log.Err()))
}
