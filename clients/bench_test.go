package clients

import (
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
)

func BenchmarkGoRedisGet(b *testing.B) {
	_, srv := startPlain(b)
	for _, to := range []struct {
		name string
		opts *redis.Options
	}{
		{"dial", &redis.Options{Dialer: srv.Dial}},
		{"loopback", &redis.Options{Addr: serve(srv, loopback(b))}},
		{"miniredis", &redis.Options{Addr: miniredis.RunT(b).Addr()}},
	} {
		client := goRedis(b, to.opts)
		value(b, client.Set(b.Context(), "key", "value", 0))
		b.Run(to.name, func(b *testing.B) {
			for b.Loop() {
				if err := client.Get(b.Context(), "key").Err(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
