package replica

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/marrow/marrow/internal/bell"
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/slot"
	"github.com/marrow/marrow/store"
)

// A cluster follows every shard into one store.
//
// Streams from two shards arrive in any order, and while a slot moves both may hold the same key. So each shard's
// data is mirrored exactly, by its own stream alone, and ownership only decides whose copy readers see: that one is
// in the store, and any other in its shard's shadow. A wrong or late idea of ownership thus never loses a write.
type cluster struct {
	*survey
	chart   atomic.Pointer[chart]
	charted bell.Bell

	// These belong to the survey's goroutine.
	nodes     map[string]node
	shards    []*shard
	hostnames *bool // nil until a node has one

	handing sync.Mutex // held while the store is searched for keys that change hands; it comes before mu
	// mu comes before the store's locks. A command holds it shared if its shard owns its slot and no move is on.
	mu     sync.RWMutex
	owners owners
	since  [slot.Count]int64 // the number of the chart that gave each its owner
	moves  map[int]*move
}

type owners [slot.Count]*shard

// A chart is the Cluster as one round found it. It never changes.
type chart struct {
	number    int64
	at        time.Time
	owners    *owners
	importers map[int][]*shard
	linked    []*shard
	serving   []*shard // those that own or import a slot
}

// A shard is a primary and its successors.
type shard struct {
	cluster *cluster
	link    *link
	life    context.Context
	end     context.CancelFunc
	node    string // the primary's ID, for the survey's goroutine
	addr    atomic.Pointer[string]

	shadow bridge.Stage // under the cluster's mu

	manyDatabases, importing bool // what its stream has shown, for its link's goroutine

	stalled    atomic.Bool // its stream waits for another's
	receivedAt atomic.Pointer[time.Time]
	wholeSlots atomic.Bool // what it last received was an atomic migration
}

func (r *Replica) followCluster(ctx context.Context) error {
	c := &cluster{survey: newSurvey(r, r.credentials), charted: bell.New(), moves: map[int]*move{}}
	c.chart.Store(&chart{owners: new(owners)})
	r.cluster = c
	if err := c.start(ctx, c.look); err != nil {
		return err
	}
	r.workers.Go(c.steer)
	for _, s := range c.chart.Load().serving {
		if err := s.link.awaitFirstSync(ctx); err != nil && s.life.Err() == nil {
			return err
		}
	}
	return c.catchUp(ctx)
}

// look asks the primaries. If one is missing, or has no peer to tell of its end, it asks the other nodes too.
func (c *cluster) look() error {
	var first, rest []string
	complete := true
	for _, n := range c.nodes {
		if n.primary && !n.failing {
			first = append(first, c.addrOf(n))
		} else if rest = append(rest, c.addrOf(n)); n.primary && len(n.slots) > 0 {
			complete = false
		}
	}
	first = distinct(first)
	views, err := askAll(c.survey, first, len(first), askNodes)
	if !complete || len(views) < max(len(first), 2) {
		rest = slices.DeleteFunc(distinct(rest, c.replica.primary.Cluster().Addrs), func(addr string) bool { return slices.Contains(first, addr) })
		more, otherErr := askAll(c.survey, rest, len(rest), askNodes)
		views, err = append(views, more...), cmp.Or(err, otherErr)
	}
	if len(views) == 0 {
		return fmt.Errorf("replica: asking for the Cluster's nodes: %w", err)
	}
	c.nodes = merge(views, c.nodes)
	if err := c.learnEndpoints(distinct(first, rest)); err != nil {
		return err
	}
	c.draw()
	return c.retire()
}

func askNodes(c *conn) ([]node, error) {
	text, err := c.text("CLUSTER", "NODES")
	if err != nil {
		return nil, err
	}
	return parseNodes(text, c.addr)
}

func (c *cluster) learnEndpoints(from []string) error {
	for _, n := range c.nodes {
		if c.hostnames == nil && n.hostname != "" {
			answers, err := askAll(c.survey, from, 1, prefersHostnames)
			if err != nil {
				return fmt.Errorf("replica: asking for the Cluster's endpoints: %w", err)
			}
			c.hostnames = &answers[0]
		}
	}
	return nil
}

func (c *cluster) addrOf(n node) string {
	if c.hostnames != nil && *c.hostnames && n.hostname != "" {
		return net.JoinHostPort(n.hostname, n.port)
	}
	return net.JoinHostPort(n.host, n.port)
}

// close frees the shadows, once no goroutine of the replica is left.
func (c *cluster) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.shards {
		s.shadow.Close()
	}
	c.shards = nil
}

// edit runs fn with every link and reader held off.
func (c *cluster) edit(fn func(*editor)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.editLocked(fn)
}

func (c *cluster) editLocked(fn func(*editor)) error {
	return c.replica.writer.AtomicAll(func(tx *store.Tx) error { return c.editIn(tx, fn) })
}

func (c *cluster) editIn(tx *store.Tx, fn func(*editor)) error {
	e := editor{cluster: c, tx: tx}
	fn(&e)
	return e.failure
}
