package command

import (
	"context"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/excerpt"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/quicklist"
	"github.com/marrow/marrow/store"
)

const (
	longestSleep  = 10 * time.Second
	mostPopulated = 1 << 30 // bytes, counting 64 for each key
)

// debugSubcommands are not in the table, since Redis lists DEBUG as one command. None can crash the host, or name a file.
var debugSubcommands = []struct {
	usage, meaning string
	least, most    int // arguments
	run            func(c *Call, args []string) Reply
}{
	{"DIGEST", "A hash of the contents of every database.", 0, 0, debugDigest},
	{"DIGEST-VALUE [<key> ...]", "A hash of each key's value.", 0, math.MaxInt, debugDigestValue},
	{"ERROR <text>", "Reply with that error.", 1, 1, func(_ *Call, args []string) Reply { return Errorf("%s", args[0]) }},
	{"LOADAOF", "Replace every key with what the append-only file holds.", 0, 0, debugLoadAOF},
	{"OBJECT <key>", "How a value is kept.", 1, 1, debugObject},
	{"POPULATE <count> [<prefix> [<size>]]", "Create the strings key:0, key:1 and so on, up to 1 GiB.", 1, 3, debugPopulate},
	{"PROTOCOL <type>", "A sample reply of a RESP3 type.", 1, 1, debugProtocol},
	{"RELOAD", "Pass every value through the RDB format, and save if there is a folder.", 0, math.MaxInt, debugReload},
	{"SET-ACTIVE-EXPIRE 0|1", "Stop or start the sweeps that free expired keys.", 1, 1, debugSetActiveExpire},
	{"SET-DISABLE-DENY-SCRIPTS 0|1", "Forbid or allow DEBUG in scripts.", 1, 1, debugAllowInScripts},
	{"SLEEP <seconds>", "Hold up the whole store, for at most 10 seconds.", 1, 1, debugSleep},
}

func debugCommand(c *Call) Reply {
	var help []string
	args := c.Args[2:]
	for _, sub := range debugSubcommands {
		if name, _, _ := strings.Cut(sub.usage, " "); is(c.Args[1], name) && sub.least <= len(args) && len(args) <= sub.most {
			return sub.run(c, args)
		}
		help = append(help, sub.usage, sub.meaning)
	}
	if is(c.Args[1], "HELP") && len(args) == 0 {
		return helpReply("debug", help)
	}
	return errSubcommandSyntax(c.Args)
}

// unnoticed runs fn with the store held still, in a way that neither counts as a use of keys nor frees expired ones.
func (c *Call) unnoticed(fn func(*store.Tx) Reply) (reply Reply) {
	err := c.DB.AtomicAll(func(tx *store.Tx) error {
		view := *tx
		bridge.SetCaller(&view, bridge.Caller{NoTouch: true, SeesExpired: true})
		reply = fn(&view)
		return nil
	})
	return unless(err, reply)
}

// keysByDatabase yields each database that has keys, inside [Call.unnoticed], where none of its calls can fail.
func keysByDatabase(tx *store.Tx) iter.Seq2[*store.Tx, []string] {
	return func(yield func(*store.Tx, []string) bool) {
		stats, _ := tx.Stats()
		for index, db := range stats.Databases {
			if db.Keys == 0 {
				continue
			}
			view, _ := tx.Select(index)
			if keys, _ := view.Keys("*"); !yield(view, keys) {
				return
			}
		}
	}
}

func debugObject(c *Call, args []string) Reply {
	return c.unnoticed(func(tx *store.Tx) Reply {
		encoding, err := tx.ObjectEncoding(args[0])
		if err != nil {
			return errKeyMissing
		}
		idle, _ := tx.ObjectIdleTime(args[0])
		payload, _ := tx.Dump(args[0])
		const clockMask, framing = 1<<24 - 1, 11 // a payload's type, version and checksum
		text := fmt.Sprintf("Value at:0x0 refcount:1 encoding:%s serializedlength:%d lru:%d lru_seconds_idle:%d",
			encoding, len(payload)-framing, c.wallTime().Add(-idle).Unix()&clockMask, idle/time.Second)
		if encoding == string(object.Quicklist) {
			list, _, _ := tx.Export(args[0])
			text += describeNodes(*object.Excerpt(list, excerpt.Whole).Quicklist)
		}
		return Status(text)
	})
}

func describeNodes(layout quicklist.Layout) string {
	var items, size int
	for _, node := range layout.Nodes {
		items, size = items+node.Len, size+node.Size
	}
	return fmt.Sprintf(" ql_nodes:%d ql_avg_node:%.2f ql_listpack_max:%d ql_compressed:%d ql_uncompressed_size:%d",
		len(layout.Nodes), float64(items)/float64(len(layout.Nodes)), layout.Fill, oneIf(layout.CompressDepth > 0), size)
}

func debugPopulate(c *Call, _ []string) Reply {
	p := c.parse(2)
	count, prefix, size := p.count(), "key", int64(0)
	if p.more() {
		prefix = p.next()
	}
	if p.more() {
		size = p.count()
	}
	if float64(count)*(float64(size)+float64(len(prefix))+64) > mostPopulated {
		p.fail(Errorf("ERR DEBUG POPULATE would take more than 1 GiB"))
	}
	if p.failed() {
		return p.err
	}
	for i := range count {
		value := "value:" + decimal(i)
		if size > 0 {
			value = (value + strings.Repeat("\x00", int(size)))[:size]
		}
		if _, err := c.DB.SetNX(prefix+":"+decimal(i), value, 0); err != nil {
			return Fail(err)
		}
	}
	return OK()
}

func debugSetActiveExpire(c *Call, args []string) Reply {
	on, _ := strconv.Atoi(args[0]) // as in Redis, all that is not a number is 0
	return done(c.DB.Reconfigure(func(opts *store.Options) { opts.LazyExpiry = on == 0 }))
}

func debugAllowInScripts(c *Call, args []string) Reply {
	on, _ := strconv.Atoi(args[0])
	if c.conn == nil {
		return errSubcommandSyntax(c.Args) // Do has no scripts
	}
	c.engine.scriptsMayDebug.Store(on != 0)
	return OK()
}

func debugSleep(c *Call, args []string) Reply {
	seconds, _ := num.ParseScore(args[0])
	if seconds > longestSleep.Seconds() {
		return Errorf("ERR DEBUG SLEEP takes at most %.0f seconds", longestSleep.Seconds())
	}
	return done(c.DB.AtomicAll(func(*store.Tx) error {
		timer, stop := context.WithTimeout(c.Context, time.Duration(max(seconds, 0)*float64(time.Second)))
		defer stop()
		<-timer.Done()
		return c.Context.Err()
	}))
}
