package replica

import (
	"context"
	"errors"
)

// connect starts the links that the primary's options call for, and waits for their first sync.
func (r *Replica) connect(ctx context.Context) error {
	switch p := &r.primary; {
	case p.MasterName != "":
		return r.followSentinels(ctx)
	case p.IsClusterMode || len(p.Addrs) > 1:
		return r.followCluster(ctx)
	}
	addr := r.primary.Simple().Addr
	l := r.follow(route{find: func(context.Context) (string, error) { return addr, nil }})
	if err := l.awaitFirstSync(ctx); !errors.Is(err, errClusterNode) {
		return err
	}
	l.drop()
	r.primary.Addrs = []string{addr}
	return r.followCluster(ctx)
}

var errClusterNode = &refusal{"HELLO", "mode cluster: one node has only a part of a Cluster's keys"}

// checkMode keeps a lone link from taking one shard for the whole. It asks with HELLO, which no ACL can deny.
func (c *conn) checkMode() error {
	hello, err := c.words("HELLO", "2")
	mode := valueOf(hello, "mode")
	if isRefusal(err) { // it is older than HELLO
		if hello, err = c.words("INFO", "server"); len(hello) == 1 {
			mode = field(hello[0], "redis_mode")
		}
	}
	switch {
	case mode == "cluster":
		return errClusterNode
	case mode == "sentinel":
		return &refusal{"HELLO", "mode sentinel: give the name of the primary to ask it for"}
	case isRefusal(err):
		return nil
	}
	return err
}

func isRefusal(err error) bool { return errors.As(err, new(*refusal)) }
