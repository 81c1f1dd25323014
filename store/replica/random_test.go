package replica_test

// For many more episodes:
//
//	go test ./store/replica -run RandomWrites -episodes 3000 -seed 1

import (
	"context"
	"flag"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/difftest"
	"github.com/marrow/marrow/internal/portrait"
	"github.com/marrow/marrow/internal/testenv"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/replica"
)

var (
	episodes  = flag.Uint64("episodes", 30, "how many episodes of random writes each server gets")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first")
)

func writingGrammars(t *testing.T) (all []*difftest.Grammar) {
	for name := range strings.FieldsSeq(`grammar/bitmap grammar/dump grammar/geo grammar/hash grammar/hyperloglog grammar/key grammar/list
		grammar/script grammar/set grammar/sort grammar/stream grammar/string grammar/zset effects/time effects/valkey`) {
		text, err := os.ReadFile("../command/testdata/" + name + ".txt")
		require.NoError(t, err)
		all = append(all, must(difftest.Parse(string(text))))
	}
	return append(all, difftest.Mix(all))
}

// faults are what is due to happen to a replica's connections.
type faults struct {
	budget atomic.Int64 // the bytes until one breaks, or if negative, no limit
	forget atomic.Bool  // PSYNC asks for a full copy
}

type brittle struct {
	net.Conn
	*faults
}

func (c brittle) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if left := c.budget.Load(); left >= int64(n) {
		c.budget.CompareAndSwap(left, left-int64(n))
	} else if left >= 0 && c.budget.CompareAndSwap(left, -1) {
		_ = c.Close()
		return int(left), io.ErrUnexpectedEOF
	}
	return n, err
}

func (c brittle) Write(p []byte) (int, error) {
	if c.forget.Load() && strings.Contains(string(p), "PSYNC") {
		return len(p), errOf(io.WriteString(c.Conn, wire("PSYNC ? -1")))
	}
	return c.Conn.Write(p)
}

func openBrittle(t *testing.T, n *testenv.Node) (*replica.Replica, *faults) {
	due, primary := new(faults), at(n.Addr)
	due.budget.Store(-1)
	primary.MinRetryBackoff, primary.MaxRetryBackoff, primary.ClientName = -1, -1, "brittle"
	primary.Dialer = func(ctx context.Context, network, addr string) (net.Conn, error) {
		c, err := new(net.Dialer).DialContext(ctx, network, addr)
		return brittle{c, due}, err
	}
	return open(t, primary, replica.Options{}), due
}

// resync forces a full copy, which breaks at some byte, or else is followed by a break.
func (due *faults) resync(t *testing.T, n *testenv.Node, r *replica.Replica, at int64) {
	before := r.Status().FullSyncs
	due.forget.Store(true)
	due.budget.Store(at)
	for line := range strings.Lines(n.Client.ClientList(t.Context()).Val()) {
		if strings.Contains(line, "name=brittle") {
			n.Do("CLIENT", "KILL", "ID", strings.TrimPrefix(strings.Fields(line)[0], "id="))
		}
	}
	testenv.Await(t, "a full sync", func() bool { return r.Status().FullSyncs > before })
	due.forget.Store(false)
}

var unsent = regexp.MustCompile(`\nconsumer .*| Time:\d+ Deliveries:\d+`)

// A primary keeps a few changes from its replicas, such as how often a consumer has read its history.
// So each key must be as the primary has it, or as a real replica does.
func TestRandomWritesOverLinksThatBreak(t *testing.T) {
	grammars := writingGrammars(t)
	eachEngine(t, func(t *testing.T, engine testenv.Engine) {
		n := engine.Node(t, "--hz", "200", "--hll-sparse-max-bytes", "60", "--repl-diskless-sync", "no")
		witness := engine.Node(t, "--hll-sparse-max-bytes", "60", "--replicaof", "127.0.0.1", n.Port)
		testenv.Await(t, "the real replica", func() bool { return witness.Info("master_link_status") == "up" })
		broken, due := openBrittle(t, n)
		tiny := open(t, at(n.Addr), replica.Options{Store: store.Options{Encodings: difftest.Setup{Tiny: true}.Encodings()}})
		writer := n.Client.Conn()
		for seed := *firstSeed; seed < *firstSeed+*episodes; seed++ {
			r := rand.New(rand.NewPCG(seed, 0))
			calls := grammars[seed%uint64(len(grammars))].Episode(r)
			n.Do("FLUSHALL")
			n.Do("CONFIG", "SET", "repl-diskless-sync", []string{"yes", "no"}[r.IntN(2)])
			require.NoError(t, writer.Select(t.Context(), 0).Err())
			tinySyncs := tiny.Status().FullSyncs
			resyncAt := r.IntN(2*len(calls) + 1)
			play(t, writer, calls, func(i int) {
				if i == resyncAt {
					due.resync(t, n, broken, r.Int64N(700))
				} else if r.IntN(10) == 0 {
					due.budget.CompareAndSwap(-1, r.Int64N(200))
				}
			})
			require.NoError(t, writer.Publish(t.Context(), "end", "").Err())
			require.NoError(t, writer.Do(t.Context(), "WAIT", 1, 0).Err())
			catchUp(t, broken)
			catchUp(t, tiny)
			testenv.Await(t, "the primary's own save", func() bool { return n.Info("rdb_bgsave_in_progress") == "0" })
			v := lasting()
			v.AnyLag = engine == testenv.ValkeyEngine
			want, seen := keysOf(t, n, v), keysOf(t, witness, v)
			for _, follower := range []*replica.Replica{broken, tiny} {
				copied := follower == broken || tiny.Status().FullSyncs > tinySyncs
				got := v.OfStore(t, follower.DB)
				for _, name := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))) {
					lines := func(all portrait.Keys) []string {
						if copied { // a copy from midway has some of those changes, and lacks others
							return strings.Split(unsent.ReplaceAllString(all[name], ""), "\n")
						}
						return strings.Split(all[name], "\n")
					}
					if !slices.Equal(lines(got), lines(seen)) {
						require.Equal(t, lines(want), lines(got), "seed %d, key %q, tiny %v", seed, name, follower == tiny)
					}
				}
			}
		}
		assert.Greater(t, broken.Status().FullSyncs, int64(1))
		assert.Positive(t, broken.Status().PartialSyncs)
	})
}

// play sends calls, whatever their replies. Those that could block go inside a transaction.
func play(t *testing.T, writer *redis.Conn, calls [][]string, before func(i int)) {
	send := func(args ...string) {
		all := make([]any, len(args))
		for i, arg := range args {
			all[i] = arg
		}
		writer.Do(t.Context(), all...)
	}
	queued := false
	for i, args := range calls {
		before(i)
		name := strings.ToLower(args[0])
		queued = name == "multi" || queued && name != "exec"
		switch mayBlock := strings.HasPrefix(name, "xread") || name[0] == 'b' && strings.Contains(name, "pop") || name == "blmove"; {
		case name == "config":
		case mayBlock && !queued:
			send("MULTI")
			send(args...)
			send("EXEC")
		default:
			send(args...)
		}
	}
}
