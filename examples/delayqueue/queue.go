package main

import (
	"crypto/rand"
	"errors"
	"time"

	"github.com/marrow/marrow/store"
)

// ErrNoneDue means that there is nothing to do yet.
var ErrNoneDue = errors.New("no job is due")

// Queue holds jobs until they are due, for any number of workers. Its store must not evict,
// as by default it does not. To keep the jobs across a restart, open it with persist.Open.
type Queue struct {
	db            *store.DB
	due, payloads string // a sorted set and a hash, both by job ID
	retryAfter    time.Duration
}

// Job is a piece of work.
type Job struct{ ID, Payload string }

// NewQueue returns the queue of that name. Make retryAfter longer than any job takes.
func NewQueue(db *store.DB, name string, retryAfter time.Duration) Queue {
	return Queue{db, "due:" + name, "payloads:" + name, retryAfter}
}

// Add schedules a job, and returns its ID.
func (q Queue) Add(payload string, delay time.Duration) (id string, err error) {
	id = rand.Text()
	return id, q.atomic(func(tx *store.Tx) error {
		if _, err := tx.HSet(q.payloads, id, payload); err != nil {
			return err
		}
		return q.schedule(tx, id, delay)
	})
}

// Take returns the job that has been due longest, or ErrNoneDue. Unless it is removed,
// the job is due again after retryAfter.
func (q Queue) Take() (job Job, err error) {
	// One transaction, or two workers could find the same job.
	err = q.atomic(func(tx *store.Tx) error {
		ids, err := tx.ZRangeByScore(q.due, store.ZRangeBy{Max: store.Incl(score(tx.Now())), Count: 1})
		if err != nil {
			return err
		}
		if len(ids) == 0 {
			return ErrNoneDue
		}
		job.ID = ids[0]
		if job.Payload, err = tx.HGet(q.payloads, job.ID); err != nil {
			return err
		}
		return q.schedule(tx, job.ID, q.retryAfter)
	})
	return job, err
}

// Remove ends a job that is done or no longer wanted. It does not stop a worker that has taken it.
func (q Queue) Remove(id string) error {
	return q.atomic(func(tx *store.Tx) error {
		if _, err := tx.ZRem(q.due, id); err != nil {
			return err
		}
		_, err := tx.HDel(q.payloads, id)
		return err
	})
}

// Len counts the jobs that are waiting or being worked on.
func (q Queue) Len() (int64, error) { return q.db.HLen(q.payloads) }

func (q Queue) schedule(tx *store.Tx, id string, delay time.Duration) error {
	_, err := tx.ZAdd(q.due, store.Z{Member: id, Score: score(tx.Now().Add(delay))})
	return err
}

func (q Queue) atomic(fn func(tx *store.Tx) error) error {
	return q.db.Atomic([]string{q.due, q.payloads}, fn)
}

func score(t time.Time) float64 { return float64(t.UnixMilli()) }
