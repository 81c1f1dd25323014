package command

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/marrow/marrow/internal/num"
)

// measuring returns the settings and the INFO fields of the Engine's statistics.
func (e *Engine) measuring() Extension {
	log := &e.slowLog
	log.init()
	e.spikes.events = spikeLogs{}
	return Extension{
		Settings: []Setting{
			IntSetting("slowlog-log-slower-than", &log.slowerThan, -1, math.MaxInt64),
			IntSetting("slowlog-max-len", &log.maxLen, 0, math.MaxInt64),
			IntSetting("slowlog-entry-max-argc", &log.maxArgs, 2, math.MaxInt32),
			IntSetting("slowlog-entry-max-string-len", &log.maxBytes, 1, math.MaxInt64),
			IntSetting("latency-monitor-threshold", &e.spikes.threshold, 0, math.MaxInt64),
			switchSetting("latency-tracking", &e.stats.tracking),
			{Name: "latency-tracking-info-percentiles", Get: e.stats.showPercentiles, Set: e.stats.setPercentiles},
		},
		Info: []InfoSection{
			{Name: "Memory", Fields: e.lazyFreedInfo, Reset: func() { e.lazyFreed.Store(0) }},
			{Name: "Stats", Fields: e.totalsInfo, Reset: e.stats.reset},
			{Name: "Stats", Fields: log.info, Reset: log.resetStats},
			{Name: "Hotkeys", Fields: e.hotKeys.info},
			{Name: "Commandstats", Fields: e.callsInfo},
			{Name: "Errorstats", Fields: e.stats.errors.info},
			{Name: "Latencystats", Fields: e.percentilesInfo},
		},
	}
}

func (e *Engine) lazyFreedInfo(add func(name, value string)) {
	add("lazyfreed_objects", decimal(e.lazyFreed.Load()))
}

func (e *Engine) totalsInfo(add func(name, value string)) {
	calls := e.stats.calls()
	add("total_commands_processed", decimal(calls))
	add("instantaneous_ops_per_sec", decimal(e.stats.rate.perSecond(calls, e.uptime.Now())))

	errs := &e.stats.errors
	errs.mu.Lock()
	defer errs.mu.Unlock()
	add("total_error_replies", decimal(errs.total))
}

func (e *Engine) callsInfo(add func(name, value string)) {
	for _, t := range e.stats.totals(e.table.specs) {
		add("cmdstat_"+t.name, fmt.Sprintf("calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d%s",
			t.calls, t.took.Microseconds(), inUnits(t.took, time.Microsecond)/float64(max(t.calls, 1)),
			t.rejected, t.failed, e.slowLog.infoOf(t.name)))
	}
}

func inUnits(d, unit time.Duration) float64 { return float64(d) / float64(unit) }

func (s *errorStats) info(add func(name, value string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, code := range slices.Sorted(maps.Keys(s.byCode)) {
		add("errorstat_"+safeInName(code), "count="+decimal(*s.byCode[code]))
	}
}

var safeInName = strings.NewReplacer("#", "_", ":", "_").Replace

func (e *Engine) percentilesInfo(add func(name, value string)) {
	percentiles := *e.stats.percentiles.Load()
	if len(percentiles) == 0 || !e.stats.tracking.Load() {
		return
	}
	shown := make([]string, len(percentiles))
	for _, t := range e.stats.totals(e.table.specs) {
		if t.times.count() == 0 {
			continue
		}
		for i, p := range percentiles {
			shown[i] = fmt.Sprintf("p%s=%.3f", showPercentile(p), inUnits(t.times.percentile(p), time.Microsecond))
		}
		add("latency_percentiles_usec_"+t.name, strings.Join(shown, ","))
	}
}

func showPercentile(p float64) string { return strconv.FormatFloat(math.Round(p*1e6)/1e6, 'f', -1, 64) }

func (s *callStats) showPercentiles() string {
	var shown []string
	for _, p := range *s.percentiles.Load() {
		shown = append(shown, showPercentile(p))
	}
	return strings.Join(shown, " ")
}

func (s *callStats) setPercentiles(value string) error {
	const most = 1000
	var percentiles []float64
	for word := range strings.FieldsSeq(value) {
		p, ok := num.ParseScore(word)
		if !ok || len(percentiles) == most {
			return redisWords("Invalid latency-tracking-info-percentiles parameters")
		}
		if p < 0 || p > 100 {
			return errors.New("latency-tracking-info-percentiles parameters should sit between [0.0,100.0]")
		}
		percentiles = append(percentiles, p)
	}
	s.percentiles.Store(&percentiles)
	return nil
}
