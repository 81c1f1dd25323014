package command

import "time"

// CallStats describes the calls of one command, since the Engine was made or the last CONFIG RESETSTAT.
type CallStats struct {
	Name     string // in lower case; a subcommand's is "config|get"
	Calls    int64
	Failed   int64         // those of the calls that replied with an error
	Rejected int64         // refused before they ran, and so not among the calls
	Time     time.Duration // of all the calls, without waits for a key or for the log

	times histogram
}

// Percentile returns a time that so many percent of the calls took less than. It is at most an eighth
// too high, and 0 if none has been timed, as when the setting latency-tracking is off.
func (s *CallStats) Percentile(percent float64) time.Duration {
	if s.times.count() == 0 {
		return 0
	}
	return s.times.percentile(min(percent, 100))
}

// CommandStats returns INFO's commandstats and latencystats, for each command that has been called or rejected.
// It counts what [Engine.SlowLog] sees.
func (e *Engine) CommandStats() []CallStats {
	totals := e.stats.totals(e.table.specs)
	all := make([]CallStats, len(totals))
	for i, t := range totals {
		all[i] = CallStats{Name: t.name, Calls: t.calls, Failed: t.failed, Rejected: t.rejected, Time: t.took, times: t.times}
	}
	return all
}
