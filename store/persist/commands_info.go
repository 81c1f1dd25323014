package persist

import (
	"strconv"
	"time"
)

func (db *DB) persistenceInfo(add func(name, value string)) {
	s := db.Status()
	number := func(name string, n int64) { add(name, strconv.FormatInt(n, 10)) }
	flag := func(name string, on bool) { add(name, either(on, "1", "0")) }
	outcome := func(name string, err error) { add(name, either(err == nil, "ok", "err")) }

	flag("rdb_bgsave_in_progress", s.Save.Running || s.Save.Queued) // no field says that one is scheduled
	outcome("rdb_last_bgsave_status", s.Save.Err)
	number("rdb_last_bgsave_time_sec", s.Save.lastSeconds())
	number("rdb_current_bgsave_time_sec", s.Save.currentSeconds())
	number("rdb_saves", s.Save.Done)
	number("rdb_saves_consecutive_failures", int64(s.Save.Failures))
	number("rdb_last_load_keys_expired", db.recovered.Expired)
	number("rdb_last_load_keys_loaded", db.recovered.Keys)

	flag("aof_enabled", !s.SnapshotOnly)
	flag("aof_rewrite_in_progress", s.Rewrite.Running || s.Rewrite.Queued) // for those who poll only this
	flag("aof_rewrite_scheduled", s.Rewrite.Queued && !s.rewriting())
	number("aof_last_rewrite_time_sec", s.Rewrite.lastSeconds())
	number("aof_current_rewrite_time_sec", s.Rewrite.currentSeconds())
	outcome("aof_last_bgrewrite_status", s.Rewrite.Err)
	number("aof_rewrites", s.Rewrite.Done)
	number("aof_rewrites_consecutive_failures", int64(s.Rewrite.Failures))
	outcome("aof_last_write_status", s.LogErr)
	if db.log != nil {
		number("aof_current_size", s.LogSize)
		number("aof_base_size", s.BaseSize)
		flag("aof_pending_rewrite", s.Rewrite.Queued && !s.rewriting())
		number("aof_buffer_length", db.log.Stats().Backlog)
	}
}

func (j *JobStatus) lastSeconds() int64 {
	return either(j.Done > 0 || j.Failures > 0, int64(j.Took/time.Second), -1)
}

func (j *JobStatus) currentSeconds() int64 {
	return either(j.Running, int64(time.Since(j.Started)/time.Second), -1)
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
