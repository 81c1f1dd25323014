// Package bench measures marrow beside its peers. It is a module of its own, so that no peer
// enters the library's go.mod.
//
//	go run ./cmd/ratios                 # every table, with targets, and then all ratios, worst first
//	go run ./cmd/ratios -quick
//	go run ./cmd/ratios -suite typed   # package cache
//	go run ./cmd/ratios -suite remote  # the two-level cache
//	go run ./cmd/ratios -suite commands,client,serve
//	go run ./cmd/ratios -suite encodings,resp,lua -save a.txt
//	go run ./cmd/ratios -from a.txt,b.txt -worst 30 -chart ratios.svg
//	go run ./cmd/ratios -terse -family hash -size small,threshold
//	go run ./cmd/ratios -terse -command hset -size large -sides typed -profile cpu.prof
//	go run ./cmd/ratios -filter 'Get/keys=10k' -count 5
//	go test -run '^$' -bench 'Get$/keys=10k' -count 10 | benchstat -col /impl -
//
// To add a cache, copy cache_theine.go and change the calls. It then appears in every cache table.
//
// Four suites set marrow beside Redis, taking turns with it in short rounds:
//
//	commands  each case of testdata/commands.txt, typed and through command.Do, against Redis's
//	          own time inside the command and against miniredis, at three sizes
//	lua       scripts, also against a bare interpreter
//	client    go-redis over Dial, against go-redis to miniredis and to Redis on loopback TCP
//	serve     redis-benchmark's default tests on marrow serve and on Redis
//
// They need $MARROW_REDIS, with redis-benchmark beside it, and take no notice of -benchtime.
//
// The persist suite saves, loads and logs 1M and 10M keys beside Redis and buntdb, in the temporary
// folder, whose disk should be a real one. -filter '=1M' picks a size, and -quick runs 100k keys.
//
// The tails suite times every call at 10M keys or items, and needs an idle machine with 8 GB; -quick
// runs 1M. A long mixed run, which fails if the heap or the goroutines drift, needs no quiet:
//
//	go test -run Soak -soak 10m -timeout 15m -v
//
// Memory is compared with the servers that $MARROW_REDIS and $MARROW_VALKEY name, and hit
// ratios use the traces in $MARROW_DATA/traces. What is not set is skipped.
//
// The method and the current figures are in docs/benchmarks.md and the pages that it links.
package bench
