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
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/difftest"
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

// brittle is a connection that breaks once a budget of bytes, which it shares with others, is spent.
type brittle struct {
	net.Conn
	budget *atomic.Int64 // negative for none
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

func TestRandomWritesOverLinksThatBreak(t *testing.T) {
	grammars := writingGrammars(t)
	eachEngine(t, func(t *testing.T, engine testenv.Engine) {
		n, budget := engine.Node(t, "--hz", "200", "--hll-sparse-max-bytes", "60"), new(atomic.Int64)
		budget.Store(-1)
		primary := at(n.Addr)
		primary.MaxRetryBackoff = 2 * time.Millisecond
		primary.Dialer = func(ctx context.Context, network, addr string) (net.Conn, error) {
			c, err := new(net.Dialer).DialContext(ctx, network, addr)
			return brittle{c, budget}, err
		}
		broken := open(t, primary, replica.Options{})
		tiny := open(t, at(n.Addr), replica.Options{Store: store.Options{Encodings: difftest.Setup{Tiny: true}.Encodings()}})
		writer := n.Client.Conn()
		for seed := *firstSeed; seed < *firstSeed+*episodes; seed++ {
			r := rand.New(rand.NewPCG(seed, 0))
			calls := grammars[seed%uint64(len(grammars))].Episode(r)
			n.Do("FLUSHALL")
			n.Do("CONFIG", "SET", "repl-diskless-sync", []string{"yes", "no"}[r.IntN(2)])
			require.NoError(t, writer.Select(t.Context(), 0).Err())
			resyncAt := r.IntN(2*len(calls) + 1)
			play(t, writer, calls, func(i int) {
				if i == resyncAt {
					n.Do("DEBUG", "CHANGE-REPL-ID")
					n.Do("CLIENT", "KILL", "TYPE", "replica")
					budget.Store(r.Int64N(600))
					catchUp(t, broken)
				} else if r.IntN(10) == 0 {
					budget.CompareAndSwap(-1, r.Int64N(200))
				}
			})
			catchUp(t, broken)
			catchUp(t, tiny)
			v := lasting()
			v.AnyLag = engine == testenv.ValkeyEngine
			testenv.Await(t, "the primary's own save", func() bool { return n.Info("rdb_bgsave_in_progress") == "0" })
			want := keysOf(t, n, v)
			for _, follower := range []*replica.Replica{broken, tiny} {
				got := v.OfStore(t, follower.DB)
				for _, name := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))) {
					if !assert.Equal(t, replicated(want[name]), replicated(got[name]), "seed %d, key %q, tiny %v", seed, name, follower == tiny) {
						break
					}
				}
			}
		}
		assert.Greater(t, broken.Status().FullSyncs, int64(1))
		assert.Positive(t, broken.Status().PartialSyncs)
	})
}

// replicated leaves out the list of a group's consumers. A primary does not pass on one that has claimed nothing.
func replicated(key string) []string {
	return slices.DeleteFunc(strings.Split(key, "\n"), func(line string) bool { return strings.HasPrefix(line, "consumer ") })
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
