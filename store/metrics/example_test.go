package metrics_test

import (
	"fmt"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/marrow/marrow/cache"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/metrics"
)

func Example() {
	db, err := store.Open(store.Options{})
	if err != nil {
		panic(err)
	}
	defer func() { _ = db.Close() }()
	users, err := cache.New(cache.Options[int, string]{MaxEntries: 1000})
	if err != nil {
		panic(err)
	}
	defer func() { _ = users.Close() }()

	registry := prometheus.NewRegistry() // serve it with promhttp.HandlerFor
	registry.MustRegister(
		metrics.NewStoreCollector(db, prometheus.Labels{"store": "sessions"}),
		metrics.NewCacheCollector(users, prometheus.Labels{"cache": "users"}),
	)

	_, _ = db.Get("nobody")
	users.Get(1)
	users.Get(2)

	families, _ := registry.Gather()
	for _, f := range families {
		if sample := f.GetMetric()[0]; sample.GetCounter().GetValue() > 0 {
			fmt.Println(f.GetName(), sample.GetLabel()[0].GetValue(), sample.GetCounter().GetValue())
		}
	}
	// Output:
	// marrow_cache_misses_total users 2
	// marrow_store_misses_total sessions 1
}
