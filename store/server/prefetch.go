package server

import "github.com/marrow/marrow/internal/bridge"

// prefetchPause is how many requests go by before a database that was too small is tried again.
const prefetchPause = 1000

// prefetch looks up the keys of a pipeline ahead of their commands, so that their cache misses
// overlap. It takes each command's first argument for a key, since a wrong guess does no harm.
func (c *client) prefetch(args []string) {
	in := &c.in
	if in.prefetched > 0 {
		in.prefetched--
		return
	}
	if len(args) < 2 || in.parser.Buffered() == 0 {
		return
	}
	in.keys[0] = args[1]
	keys, requests := in.parser.Peek(in.keys[:1])
	if in.prefetched = requests; len(keys) > 1 && !bridge.Prefetch(c.server.db, c.session.Selected(), keys) {
		in.prefetched += prefetchPause
	}
	clear(keys) // they would keep the parser's buffer alive
}
