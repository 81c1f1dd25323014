package testenv

import (
	"bytes"
	"context"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// Engine is a kind of server.
type Engine string

// The engines, whose programs $MARROW_REDIS and $MARROW_VALKEY name.
const (
	RedisEngine  Engine = "redis"
	ValkeyEngine Engine = "valkey"
)

// patience is the milliseconds for which servers bear each other's silence, so that a loaded machine starts no failover.
const patience = "60000"

// Engines lists every engine.
var Engines = []Engine{RedisEngine, ValkeyEngine}

func (e Engine) program(tb testing.TB) string {
	tb.Helper()
	if e == ValkeyEngine {
		return need(tb, "MARROW_VALKEY", "a Valkey 9.1 valkey-server program")
	}
	return need(tb, "MARROW_REDIS", "a Redis 8.8 redis-server program")
}

// Node is a server on a loopback port, which ends with the test. Call its methods from the test's goroutine.
type Node struct {
	Addr   string
	Port   string
	Dir    string
	Client *redis.Client // RESP2, without retries

	tb      testing.TB
	program string
	args    []string
	process *os.Process
	exited  chan struct{} // nil while the node is down
}

// Node starts a server with the given options. It saves nothing unless they say so.
func (e Engine) Node(tb testing.TB, options ...string) *Node {
	tb.Helper()
	return e.launch(tb, redis.Options{}, func(n *Node) []string { return n.serverArgs(options...) })
}

func (n *Node) serverArgs(options ...string) []string {
	return append([]string{
		"--bind", "127.0.0.1", "--port", n.Port, "--dir", n.Dir, "--save", "",
		"--enable-debug-command", "yes", "--repl-diskless-sync-delay", "0",
	}, options...)
}

// launch tries other ports if a process takes one between its choice and the server's start.
func (e Engine) launch(tb testing.TB, client redis.Options, args func(*Node) []string) *Node {
	tb.Helper()
	n := &Node{tb: tb, program: e.program(tb), Dir: tb.TempDir()}
	tb.Cleanup(n.Kill)
	for try := 0; ; try++ {
		n.Port = reservePort(tb)
		n.Addr = net.JoinHostPort("127.0.0.1", n.Port)
		n.args = args(n)
		if n.spawn() {
			break
		}
		require.Less(tb, try, 5, "%s did not start:\n%s", n.program, n.Log())
	}
	client.Addr, client.Protocol, client.ReadTimeout, client.MaxRetries = n.Addr, 2, time.Minute, -1
	client.DialerRetries, client.PoolSize = 1, 256 // as many failed dials would make the pool back off
	n.Client = redis.NewClient(&client)
	tb.Cleanup(func() { _ = n.Client.Close() })
	n.awaitPing()
	return n
}

// reservePort returns a TCP port that stays the test's while its node is down. It lies below the ephemeral
// range, so no outgoing link takes it, and tests in any process pass it over while its UDP twin is held.
func reservePort(tb testing.TB) string {
	for {
		port := strconv.Itoa(10000 + rand.IntN(22000))
		twin, err := net.ListenPacket("udp", "127.0.0.1:"+port)
		if err != nil {
			continue
		}
		tb.Cleanup(func() { _ = twin.Close() })
		if l, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			_ = l.Close()
			return port
		}
	}
}

// spawn reports whether the server came to listen. It reads the log, since whoever answers on the
// port before then is not this server.
func (n *Node) spawn() bool {
	n.tb.Helper()
	log, err := os.Create(filepath.Join(n.Dir, "log"))
	require.NoError(n.tb, err)
	defer func() { _ = log.Close() }()
	cmd := exec.Command(n.program, n.args...)
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(n.tb, cmd.Start())
	exited := make(chan struct{})
	n.process, n.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	up := false
	Await(n.tb, "the server's start", func() bool {
		select {
		case <-exited:
			return true
		default:
			text := n.Log()
			up = strings.Contains(text, "Ready to accept") || strings.Contains(text, "Sentinel ID is")
			return up
		}
	})
	return up
}

func (n *Node) awaitPing() {
	n.tb.Helper()
	Await(n.tb, "a reply to PING", func() bool { return n.Client.Ping(context.Background()).Err() == nil })
}

// Log returns what the server has logged since it last started.
func (n *Node) Log() string {
	text, _ := os.ReadFile(filepath.Join(n.Dir, "log"))
	return string(bytes.TrimSpace(text))
}

// Up reports whether the node was started and not killed since.
func (n *Node) Up() bool { return n.exited != nil }

// Kill ends the server at once, as a crash does.
func (n *Node) Kill() {
	if n.Up() {
		_ = n.process.Kill()
		<-n.exited
		n.exited = nil
	}
}

// Restart kills the server if it runs, and starts it on the same port and folder, with any further options.
func (n *Node) Restart(options ...string) {
	n.tb.Helper()
	n.Kill()
	n.args = append(n.args, options...)
	require.True(n.tb, n.spawn(), "%s did not restart:\n%s", n.program, n.Log())
	n.awaitPing()
}

// Info returns a field of INFO, or "" if there is none or no reply.
func (n *Node) Info(field string) string {
	_, rest, _ := strings.Cut(n.Client.Info(context.Background()).Val(), "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

// Do runs a command that must succeed.
func (n *Node) Do(args ...any) {
	n.tb.Helper()
	require.NoError(n.tb, n.Client.Do(context.Background(), args...).Err(), "%v", args)
}

// doAll is [Node.Do] on each node that runs.
func doAll(nodes []*Node, args ...any) {
	for _, n := range running(nodes) {
		n.Do(args...)
	}
}

// awaitLink waits until a replica is in sync.
func (n *Node) awaitLink() {
	n.tb.Helper()
	Await(n.tb, "a replica's link", func() bool { return n.Info("master_link_status") == "up" })
}

// Await polls a condition on the caller's goroutine, with a limit that a loaded machine does not reach.
func Await(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for limit := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		require.True(tb, time.Now().Before(limit), "waited in vain for %s", what)
	}
}

func addrs(nodes []*Node) []string {
	list := make([]string, len(nodes))
	for i, n := range nodes {
		list[i] = n.Addr
	}
	return list
}
