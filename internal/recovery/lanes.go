package recovery

import (
	"runtime"
	"sync"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

// Commands on different keys can be replayed in any order. So those with one key are dealt
// into lanes by its shard, and the lanes run side by side until a command that must run alone.
const (
	alone = -1
	// maxLanes is about as many as one reader can keep busy.
	maxLanes = 4
	// worthForking is the fewest commands that repay waking other cores.
	worthForking = 128
)

// router picks each command's lane.
type router struct {
	layout bridge.Layout
	lanes  int
}

func newRouter(db *store.DB) router {
	return router{layout: bridge.LayoutOf(db), lanes: min(runtime.GOMAXPROCS(0), maxLanes)}
}

func (r *router) route(args []string) int8 {
	if len(args) < 2 || !hasOneKey(args) {
		return alone
	}
	return int8(r.layout.ShardOf(args[1]) % r.lanes)
}

// hasOneKey knows the common writes that use no key but their first argument.
func hasOneKey(args []string) bool {
	var room [len("hincrbyfloat")]byte
	name := room[:copy(room[:], args[0])]
	for i, c := range name {
		if 'A' <= c && c <= 'Z' {
			name[i] = c + 'a' - 'A'
		}
	}
	switch string(name) {
	case "set": // but XX may have met a key that was skipped, which only a command that runs alone is checked for
		return len(withoutXX(args, 3)) == len(args)
	case "setnx", "append", "setrange", "setbit", "bitfield", "incr", "incrby", "decr", "decrby", "pexpireat", "persist",
		"hset", "hmset", "hsetnx", "hsetex", "hdel", "hincrby", "hpexpireat", "hpersist",
		"lpush", "rpush", "lpop", "rpop", "lset", "lrem", "ltrim", "linsert", "sadd", "srem", "pfadd",
		"zadd", "zincrby", "zrem", "zpopmin", "zpopmax", "xadd", "xdel", "xtrim", "xack", "xclaim":
		return true
	case "del", "unlink":
		return len(args) == 2
	}
	return false
}

// failure is the first command of a lane that failed.
type failure struct {
	at  int
	err error
}

// playLanes runs commands that all have a lane.
func (p *player) playLanes(commands []logged) error {
	p.Commands += int64(len(commands))
	var first failure
	if len(commands) < worthForking {
		first = p.playLane(commands, alone)
	} else {
		first = p.fork(commands)
	}
	if first.err != nil {
		return marked{p.failed(&commands[first.at], first.err), ErrDamaged}
	}
	return nil
}

func (p *player) fork(commands []logged) (first failure) {
	var failures [maxLanes]failure
	var others sync.WaitGroup
	for lane := 1; lane < p.router.lanes; lane++ {
		others.Go(func() { failures[lane] = p.playLane(commands, int8(lane)) })
	}
	failures[0] = p.playLane(commands, 0)
	others.Wait()
	for _, f := range failures {
		if f.err != nil && (first.err == nil || f.at < first.at) {
			first = f
		}
	}
	return first
}

// playLane runs one lane, or all of them if given alone. It overlaps the cache misses of each few commands.
func (p *player) playLane(commands []logged, lane int8) failure {
	var keys [bridge.MaxPrefetch]string
	var places [bridge.MaxPrefetch]int
	for next, prefetch := 0, true; next < len(commands); {
		n := 0
		for ; next < len(commands) && n < len(keys); next++ {
			if c := &commands[next]; c.lane == lane || lane == alone {
				keys[n], places[n] = c.args[1], next
				n++
			}
		}
		if prefetch && n > 1 {
			prefetch = bridge.Prefetch(p.DB, p.index, keys[:n])
		}
		for _, at := range places[:n] {
			if _, err := command.Do(noWait, p.views[p.index], commands[at].args...); err != nil {
				return failure{at, err}
			}
		}
	}
	return failure{}
}
