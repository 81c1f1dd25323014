package replica_test

import (
	"bytes"
	"context"
	"maps"
	"math/rand/v2"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/difftest"
	"github.com/marrow/marrow/internal/portrait"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/replica"
)

// valves can hold up the stream from a server, while its other connections work.
type valves struct{ shut sync.Map }

// hold stops a node's stream until release is called.
func (v *valves) hold(n *testenv.Node) (release func()) {
	v.shut.Store(n.Addr, true)
	return func() { v.shut.Delete(n.Addr) }
}

func (v *valves) fit(opts *redis.UniversalOptions) *redis.UniversalOptions {
	opts.ReadTimeout, opts.MaxRetryBackoff = time.Minute, 50*time.Millisecond
	opts.Dialer = func(ctx context.Context, network, addr string) (net.Conn, error) {
		c, err := new(net.Dialer).DialContext(ctx, network, addr)
		return &valve{Conn: c, of: v, addr: addr}, err
	}
	return opts
}

type valve struct {
	net.Conn
	of      *valves
	addr    string
	streams atomic.Bool
}

func (v *valve) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte("PSYNC")) {
		v.streams.Store(true)
	}
	return v.Conn.Write(p)
}

func (v *valve) Read(p []byte) (int, error) {
	for n, err := v.Conn.Read(p); ; time.Sleep(time.Millisecond) {
		if _, shut := v.of.shut.Load(v.addr); !shut || !v.streams.Load() {
			return n, err
		}
	}
}

func (v *valve) Close() error {
	v.streams.Store(false)
	return v.Conn.Close()
}

// inBackground calls fn over and over, until stop is called or the test ends.
func inBackground(t *testing.T, fn func()) (stop func()) {
	var done atomic.Bool
	var worker sync.WaitGroup
	worker.Go(func() {
		for !done.Load() {
			fn()
		}
	})
	stop = func() {
		done.Store(true)
		worker.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// scribbler makes random writes of every type, on keys of database 0 with given hash tags, whatever the replies.
type scribbler struct {
	client redis.UniversalClient
	tags   []string
	avoids []string // commands
	mix    *difftest.Grammar
	random *rand.Rand
	specs  *store.DB // for COMMAND GETKEYS
	calls  [][]string
	sent   atomic.Int64
}

func newScribbler(t *testing.T, client redis.UniversalClient, tags ...string) *scribbler {
	grammars := writingGrammars(t)
	s := &scribbler{client: client, tags: tags, mix: grammars[len(grammars)-1], random: rand.New(rand.NewPCG(*firstSeed, 1)), specs: must(store.Open(store.Options{}))}
	t.Cleanup(func() { _ = s.specs.Close() })
	return s
}

func (s *scribbler) start(t *testing.T) (stop func()) { return inBackground(t, s.write) }

// await lets some more writes through.
func (s *scribbler) await(t *testing.T) {
	t.Helper()
	goal := s.sent.Load() + 100
	testenv.Await(t, "more writes", func() bool { return s.sent.Load() >= goal })
}

func (s *scribbler) write() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	tag := s.tags[s.random.IntN(len(s.tags))]
	if s.random.IntN(8) > 0 {
		_ = s.client.Process(ctx, s.next(tag))
	} else {
		tx := s.client.TxPipeline()
		_, _ = tx.Process(ctx, s.next(tag)), tx.Process(ctx, s.next(tag))
		_, _ = tx.Exec(ctx)
	}
	s.sent.Add(1)
	time.Sleep(100 * time.Microsecond)
}

func (s *scribbler) next(tag string) *redis.Cmd {
	for {
		if len(s.calls) == 0 {
			s.calls = s.mix.Episode(s.random)
			continue
		}
		call := s.calls[0]
		s.calls = s.calls[1:]
		name := strings.ToLower(call[0])
		reply, err := command.Do(context.Background(), s.specs, slices.Concat([]string{"COMMAND", "GETKEYS"}, call)...)
		mayBlock := slices.ContainsFunc(call, func(arg string) bool { return strings.EqualFold(arg, "block") }) ||
			strings.HasPrefix(name, "b") && strings.Contains(name, "pop") || name == "blmove"
		if err != nil || len(reply.Strings()) == 0 || mayBlock || slices.Contains(s.avoids, name) || name == "watch" || name == "move" || name == "copy" && len(call) > 4 {
			continue
		}
		if misleadsReplicas(call, reply.Strings()) {
			continue
		}
		args, first := []any{name}, 0
		for i, arg := range call[1:] {
			if slices.Contains(reply.Strings(), arg) {
				if arg = "{" + tag + "}" + arg; first == 0 {
					first = i + 1
				}
			}
			args = append(args, arg)
		}
		cmd := redis.NewCmd(context.Background(), args...)
		cmd.SetFirstKeyPos(int8(first))
		return cmd
	}
}

// misleadsReplicas reports whether a call can leave even a real replica unlike its primary, as docs/scaling.md lists.
func misleadsReplicas(call, keys []string) bool {
	has := func(word string) bool {
		return slices.ContainsFunc(call, func(arg string) bool { return strings.EqualFold(arg, word) })
	}
	isSketch := func(key string) bool { return strings.HasPrefix(key, "hll") }
	switch name := strings.ToLower(call[0]); {
	case strings.HasPrefix(name, "pf"): // it must never meet a sketch that a string command has damaged
		return slices.ContainsFunc(keys, func(key string) bool { return !isSketch(key) })
	case slices.ContainsFunc(keys, isSketch):
		return name != "expire" && name != "del"
	case name == "hsetex":
		return has("fnx") || has("keepttl")
	}
	return has("minid") && has("~") && (has("delref") || has("acked"))
}

// requireEqual compares a replica that has caught up with its primaries, between which no key may be shared.
func requireEqual(t *testing.T, r *replica.Replica, primaries ...*testenv.Node) {
	t.Helper()
	catchUp(t, r)
	v, want := lasting(), portrait.Keys{}
	v.Registers, v.AnyLag = true, true
	for _, n := range primaries {
		testenv.Await(t, "the primary's own save", func() bool { return n.Info("rdb_bgsave_in_progress") == "0" })
		maps.Copy(want, keysOf(t, n, v))
	}
	got := v.OfStore(t, r.DB)
	require.NotEmpty(t, want)
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))) {
		require.Equal(t, replicated(want[name]), replicated(got[name]), "key %q; %+v", name, r.Links())
	}
}

var deliveries = regexp.MustCompile(` Time:\d+ Deliveries:\d+`)

// replicated leaves out what no replica hears of: a consumer whose claim took nothing, and a pending entry that is read again.
func replicated(value string) []string {
	value = deliveries.ReplaceAllString(value, "")
	return slices.DeleteFunc(strings.Split(value, "\n"), func(line string) bool { return strings.HasPrefix(line, "consumer ") })
}

func assertValue(t *testing.T, r *replica.Replica, key, want string) {
	t.Helper()
	got, err := r.Get(key)
	assert.NoError(t, err, key)
	assert.Equal(t, want, got, key)
}

func awaitValue(t *testing.T, r *replica.Replica, key, want string) {
	t.Helper()
	testenv.Await(t, key+" to be "+want, func() bool {
		require.NoError(t, r.Err())
		got, _ := r.Get(key)
		return got == want
	})
}

// forceResync makes a primary's replicas take a full copy.
func forceResync(n *testenv.Node) {
	n.Do("DEBUG", "CHANGE-REPL-ID")
	n.Do("CLIENT", "KILL", "TYPE", "replica")
}

func slow(t *testing.T) {
	if testing.Short() {
		t.Skip("its servers take seconds to start and to fail over")
	}
}
