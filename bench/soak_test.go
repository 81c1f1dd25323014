package bench

import (
	"bufio"
	"context"
	_ "embed"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/persist"
	"github.com/marrow/marrow/store/server"
)

var soakLength = flag.Duration("soak", 0, "run TestSoak for this long, such as `10m`")

//go:embed testdata/soak.txt
var soakScenes string

const (
	soakClients = 4
	soakPause   = 5 * time.Millisecond // between one client's scenes, which keeps the run to a small share of a core
	soakMemory  = 8 << 20
	soakKeys    = 4000 // of each type: together they overfill the store

	// The first readings are of a store that is still filling. The rest are split in two, and compared.
	soakReadings, soakWarmUp = 10, 2
	soakSlack                = 256 << 10 // bytes
)

// TestSoak plays testdata/soak.txt on a full store with a log, and fails if the heap or the goroutines grow.
func TestSoak(t *testing.T) {
	if *soakLength == 0 {
		t.Skip("give -soak a length")
	}
	s := newSoak(t)
	var heaps, goroutines []int64
	t.Log("| time | live heap, KiB | goroutines | keys | connections | evicted | expired | fields expired | rewrites |")
	for i := 1; i <= soakReadings && !t.Failed(); i++ {
		s.playFor(t, *soakLength/soakReadings)
		s.rest(t)
		heap, running, stats := steadyHeap(), runtime.NumGoroutine(), s.db.Stats()
		heaps, goroutines = append(heaps, heap), append(goroutines, int64(running))
		t.Logf("| %v | %d | %d | %d | %d | %d | %d | %d | %d |", *soakLength/soakReadings*time.Duration(i), heap>>10, running,
			stats.Keys, s.played.Load(), stats.EvictedKeys, stats.ExpiredKeys, stats.ExpiredFields, s.db.Status().Rewrite.Done)
	}
	require.False(t, t.Failed())
	stats := s.db.Stats()
	require.NotZero(t, min(stats.EvictedKeys, stats.ExpiredKeys, stats.ExpiredFields), "the run is too short to say anything")
	t.Logf("drift: %+d KiB, %+d goroutines", drift(heaps)>>10, drift(goroutines))
	assert.LessOrEqual(t, drift(heaps), int64(soakSlack), "bytes of heap")
	assert.LessOrEqual(t, drift(goroutines), int64(0), "goroutines")
}

// drift is how far the lowest reading has risen: a leak raises it, and a buffer that comes and goes does not.
func drift(readings []int64) int64 {
	half := (soakWarmUp + len(readings)) / 2
	return slices.Min(readings[half:]) - slices.Min(readings[soakWarmUp:half])
}

func TestDriftTellsALeakFromNoise(t *testing.T) {
	assert.EqualValues(t, 4, drift([]int64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}))
	assert.Zero(t, drift([]int64{1, 3, 5, 9, 5, 5, 6, 5, 5, 9}))
}

type soak struct {
	db     *persist.DB
	server *server.Server
	tcp    net.Listener
	scenes []string
	played atomic.Int64
}

func newSoak(t *testing.T) *soak {
	s := &soak{scenes: strings.Split(strings.TrimSpace(soakScenes), "\n\n")[1:], tcp: must(net.Listen("tcp", loopback+":0"))}
	s.db = must(persist.Open(t.TempDir(), persist.Options{
		Store: store.Options{
			MaxMemory: soakMemory, Policy: store.Adaptive, AutoCompact: true,
			KeyspaceEvents: must(store.ParseEvents("KEA")), OnRemove: func(store.Removal) {},
		},
		Fsync: persist.EverySecond, RewriteRule: &persist.RewriteRule{Percent: 100, MinSize: 1 << 20},
		OnError: func(err error) { t.Error(err) },
	}))
	s.server = server.New(s.db.DB, server.Options{}, s.db.Commands())
	var serving sync.WaitGroup
	serving.Go(func() { _ = s.server.Serve(s.tcp) }) // clients fail if it ends early
	t.Cleanup(func() {
		check(s.server.Close())
		serving.Wait()
		check(s.db.Close())
	})
	return s
}

func (s *soak) playFor(t *testing.T, length time.Duration) {
	var clients sync.WaitGroup
	end := time.Now().Add(length)
	for range soakClients {
		clients.Go(func() {
			for ; time.Now().Before(end) && !t.Failed(); time.Sleep(soakPause) {
				scene := s.scenes[rand.IntN(len(s.scenes))]
				assert.NoError(t, s.play(t.Context(), scene), scene)
			}
		})
	}
	clients.Wait()
}

// play gives a scene a connection of its own, one in eight over TCP.
func (s *soak) play(ctx context.Context, scene string) error {
	serial, dial := s.played.Add(1), s.server.Dial
	if serial%8 == 0 {
		dial = new(net.Dialer).DialContext
	}
	conn := must(dial(ctx, "tcp", s.tcp.Addr().String()))
	defer func() { _ = conn.Close() }()
	check(conn.SetDeadline(time.Now().Add(time.Minute)))

	scene, hangsUp := strings.CutSuffix(strings.NewReplacer(
		"$key", strconv.Itoa(rand.IntN(soakKeys)), "$few", strconv.Itoa(rand.IntN(8)), "$item", strconv.Itoa(rand.IntN(1000)),
		"$new", strconv.FormatInt(serial, 10), "$ms", strconv.Itoa(1+rand.IntN(3000)), "$text", text(uint32(serial), 9+rand.IntN(1000)),
	).Replace(scene), "\n(hang up)")
	if _, err := io.WriteString(conn, scene+"\nPING curtain\n"); err != nil {
		return err
	}
	if hangsUp {
		time.Sleep(time.Millisecond)
		return nil
	}
	for replies := bufio.NewReader(conn); ; {
		switch line, err := replies.ReadString('\n'); {
		case err != nil || line == "curtain\r\n":
			return err
		case line[0] == '-':
			return fmt.Errorf("the reply is %q", line)
		}
	}
}

// rest waits until the server has let go of every client, and no rewrite is running.
func (s *soak) rest(t *testing.T) {
	require.Eventually(t, func() bool {
		stats, rewrite := s.db.Stats(), s.db.Status().Rewrite
		return stats.BlockedCallers+stats.WatchedKeys+stats.Channels+stats.Patterns+stats.ShardChannels == 0 && !rewrite.Running && !rewrite.Queued
	}, time.Minute, 100*time.Millisecond)
}
