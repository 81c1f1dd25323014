package metrics

import "github.com/prometheus/client_golang/prometheus"

// A family is one metric, and how to take its samples from a reading of type S.
type family[S any] struct {
	name, help string
	kind       prometheus.ValueType
	label      []string // one name, or none
	samples    func(reading *S, emit emitter)
}

type emitter func(value float64, label ...string)

func single[S any](kind prometheus.ValueType, name, help string, value func(*S) int64) family[S] {
	return family[S]{name: name, help: help, kind: kind, samples: func(s *S, emit emitter) { emit(float64(value(s))) }}
}

func gauge[S any](name, help string, value func(*S) int64) family[S] {
	return single(prometheus.GaugeValue, name, help, value)
}

func counter[S any](name, help string, value func(*S) int64) family[S] {
	return single(prometheus.CounterValue, name, help, value)
}

func gauges[S any](name, help string, samples func(*S, emitter), label ...string) family[S] {
	return family[S]{name, help, prometheus.GaugeValue, label, samples}
}

// A collector takes all the samples of a scrape from one reading.
type collector[S any] struct {
	read     func() S
	families []family[S]
	descs    []*prometheus.Desc // one for each family
}

func newCollector[S any](subsystem string, labels prometheus.Labels, families []family[S], read func() S) *collector[S] {
	c := &collector[S]{read: read, families: families}
	for _, f := range families {
		c.descs = append(c.descs, prometheus.NewDesc(prometheus.BuildFQName("marrow", subsystem, f.name), f.help, f.label, labels))
	}
	return c
}

func (c *collector[S]) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range c.descs {
		out <- desc
	}
}

func (c *collector[S]) Collect(out chan<- prometheus.Metric) {
	reading := c.read()
	for i, f := range c.families {
		f.samples(&reading, func(value float64, label ...string) {
			metric, err := prometheus.NewConstMetric(c.descs[i], f.kind, value, label...)
			if err != nil {
				metric = prometheus.NewInvalidMetric(c.descs[i], err)
			}
			out <- metric
		})
	}
}
