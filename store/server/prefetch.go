package server

import "github.com/marrow/marrow/internal/bridge"

func (c *client) prefetch(args []string) {
	if keys := c.in.lookahead.Due(&c.in.parser, args); keys != nil {
		c.in.lookahead.Fetched(bridge.Prefetch(c.server.db, c.session.Selected(), keys))
	}
}
