package replica

import (
	"context"
	"errors"
)

// connect starts the links that the primary's options call for, and waits for their first sync.
func (r *Replica) connect(ctx context.Context) error {
	if p := &r.primary; p.MasterName != "" || p.IsClusterMode || len(p.Addrs) > 1 {
		return errors.New("replica: Addrs must hold one address, of a primary")
	}
	addr := r.primary.Simple().Addr
	return r.follow(route{find: func(context.Context) (string, error) { return addr, nil }}).awaitFirstSync(ctx)
}
