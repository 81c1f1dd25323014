package replica_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/redis/go-redis/v9"

	"github.com/marrow/marrow/internal/resp"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/replica"
)

var firstID, secondID, endMark = strings.Repeat("a", 40), strings.Repeat("b", 40), strings.Repeat("e", 40)

// fake is a primary in memory that says what its test tells it to.
type fake struct {
	mu      sync.Mutex
	answers []string // to each PSYNC in turn; the last repeats
	replies map[string]string
	heard   []string
	link    net.Conn
}

// newFake has a first sync that ends at offset 100, with k set to "old".
func newFake() *fake {
	return &fake{answers: []string{fullSync(firstID, 100, "k", "old")}, replies: map[string]string{"info": "-NOPERM no\r\n", "config": "*0\r\n"}}
}

func (f *fake) options() *redis.UniversalOptions {
	return &redis.UniversalOptions{Addrs: []string{"primary:6379"}, Dialer: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go f.serve(far)
		return near, nil
	}}
}

func (f *fake) serve(c net.Conn) {
	var p resp.Parser
	for {
		n, err := c.Read(p.Space())
		if err != nil {
			return
		}
		p.Fill(n)
		for {
			args := must(p.Next(&resp.Limits{Bulk: 1 << 20, Request: 1 << 20}))
			if len(args) == 0 {
				break
			}
			if reply, last := strings.CutSuffix(f.reply(c, args), hangUp); reply != "" || last {
				go func() {
					if _, _ = io.WriteString(c, reply); last {
						_ = c.Close()
					}
				}()
			}
		}
	}
}

// hangUp ends a reply after which the fake closes the connection.
const hangUp = "<hang up>"

func (f *fake) reply(c net.Conn, args []string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	line := strings.Clone(strings.Join(args, " "))
	f.heard = append(f.heard, line)
	switch name := strings.ToLower(args[0]); {
	case name == "sentinel":
		return f.replies[name+" "+strings.ToLower(args[1])]
	case f.replies[name] != "":
		return f.replies[name]
	case strings.HasPrefix(line, "REPLCONF ACK"):
		return ""
	case name == "psync":
		answer := f.answers[0]
		if f.link = c; len(f.answers) > 1 {
			f.answers = f.answers[1:]
		}
		return answer
	}
	return "+OK\r\n"
}

func (f *fake) with(change func()) {
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

// send returns once the replica has done all that it will with the bytes.
func (f *fake) send(raw string) {
	var link net.Conn
	f.with(func() { link = f.link })
	_, _ = io.WriteString(link, raw)
	synctest.Wait()
}

// drop closes the link, and sets the answers to later PSYNCs.
func (f *fake) drop(answers ...string) {
	f.with(func() { f.answers, _ = answers, f.link.Close() })
}

func (f *fake) has(id string, offset int) {
	f.with(func() { f.replies["info"] = infoReply(id, offset) })
}

func infoReply(id string, offset int) string {
	text := fmt.Sprintf("# Replication\r\nmaster_replid:%s\r\nmaster_repl_offset:%d\r\n", id, offset)
	return fmt.Sprintf("$%d\r\n%s\r\n", len(text), text)
}

func (f *fake) all(prefix string) (lines []string) {
	f.with(func() {
		lines = slices.DeleteFunc(slices.Clone(f.heard), func(line string) bool { return !strings.HasPrefix(line, prefix) })
	})
	return lines
}

func (f *fake) last(prefix string) string {
	lines := f.all(prefix)
	return lines[len(lines)-1]
}

// following runs a test, with a clock of its own, on a replica of a new fake.
func following(t *testing.T, opts replica.Options, test func(*testing.T, *fake, *replica.Replica)) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake()
		test(t, f, open(t, f.options(), opts))
	})
}

// wire encodes commands whose arguments are separated by spaces.
func wire(commands ...string) string {
	var raw []byte
	for _, c := range commands {
		raw = command.Strings(strings.Fields(c)...).AppendRESP(raw, 2)
	}
	return string(raw)
}

func snapshot(pairs ...string) string {
	var file bytes.Buffer
	w := must(rdb.NewWriter(&file, rdb.WriteOptions{}))
	for pair := range slices.Chunk(pairs, 2) {
		must(0, w.Write(rdb.Entry{Key: pair[0], Value: object.NewString(pair[1])}))
	}
	must(0, w.Close())
	return file.String()
}

func fullSync(id string, offset int, pairs ...string) string {
	return sized(id, offset, snapshot(pairs...))
}

func sized(id string, offset int, file string) string {
	return fmt.Sprintf("\n+FULLRESYNC %s %d\r\n\n\n$%d\r\n%s", id, offset, len(file), file)
}

func marked(id string, offset int, file string) string {
	return fmt.Sprintf("+FULLRESYNC %s %d\r\n\n$EOF:%s\r\n%s%[3]s", id, offset, endMark, file)
}

// handMade wraps the opcodes of a file, whose checksum is left out.
func handMade(body string) string { return "REDIS0012" + body + "\xff" + strings.Repeat("\x00", 8) }
