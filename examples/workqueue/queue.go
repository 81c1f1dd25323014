package main

import (
	"context"
	"errors"
	"time"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/stream"
)

const (
	group    = "workers"
	maxTries = 3
)

// Queue hands jobs to workers. Its store must not evict, as by default it does not.
// To recover from a crash of the whole process, open the store with persist.Open.
type Queue struct {
	db           *store.DB
	jobs, failed string // a stream, and a hash by job ID
	retryAfter   time.Duration
}

// Job is a piece of work.
type Job struct {
	ID      store.XID
	Payload string
}

// OpenQueue returns the queue of that name, which it makes if need be.
// Make retryAfter longer than any job takes.
func OpenQueue(db *store.DB, name string, retryAfter time.Duration) (Queue, error) {
	q := Queue{db, "jobs:" + name, "failed:" + name, retryAfter}
	err := db.XGroupCreateMkStream(q.jobs, group, store.XAfter(store.XID{}))
	if errors.Is(err, store.ErrGroupExists) {
		err = nil
	}
	return q, err
}

// Add puts a job at the back.
func (q Queue) Add(payload string) error {
	_, err := q.db.XAdd(store.XAddArgs{Stream: q.jobs, Values: []string{"payload", payload}})
	return err
}

// Take waits for a job: one that was taken retryAfter ago and is not done, or else a new one.
// The group remembers each worker's name, so use a fixed set of them.
func (q Queue) Take(ctx context.Context, worker string) (Job, error) {
	for {
		got, err := q.db.XReadGroup(ctx, store.XReadGroupArgs{
			Streams: []string{q.jobs}, Group: group, Consumer: worker,
			Count: 1, Block: true, Claim: store.Some(q.retryAfter),
		})
		if err != nil {
			return Job{}, err
		}
		entry := got[0].Messages[0]
		payload, _ := entry.Get("payload")
		job := Job{entry.ID, payload}
		if entry.Claimed == nil || entry.Claimed.Deliveries < maxTries {
			return job, nil
		}
		if err := q.setAside(job); err != nil {
			return Job{}, err
		}
	}
}

// Done ends a job. Deleting it too keeps the stream from growing for ever.
func (q Queue) Done(job Job) error {
	_, err := q.db.XAckDel(q.jobs, group, stream.DelRef, job.ID)
	return err
}

// Len counts the jobs that are waiting or being worked on.
func (q Queue) Len() (int64, error) { return q.db.XLen(q.jobs) }

// Failed returns the payloads of the jobs that were set aside.
func (q Queue) Failed() ([]string, error) { return q.db.HVals(q.failed) }

// setAside copies first, so that a crash halfway loses nothing, and by ID, so that a repeat adds nothing.
func (q Queue) setAside(job Job) error {
	if _, err := q.db.HSet(q.failed, job.ID.String(), job.Payload); err != nil {
		return err
	}
	return q.Done(job)
}
