package resp

// A Lookahead has the keys of a pipeline looked up ahead of their commands, so that their cache misses
// overlap. It takes each command's first argument for a key, since a wrong guess does no harm.
type Lookahead struct {
	keys [16]string // as many as a store fetches at once
	done int        // requests to come that need no prefetch
}

// lookaheadPause is how many requests go by before a database that was too small is tried again.
const lookaheadPause = 1000

// Due follows each request that the parser returns. It returns the keys to fetch now, if any.
func (l *Lookahead) Due(p *Parser, args []string) []string {
	if l.done > 0 {
		l.done--
		return nil
	}
	return l.look(p, args)
}

func (l *Lookahead) look(p *Parser, args []string) (keys []string) {
	if len(args) < 2 || p.Buffered() == 0 {
		return nil
	}
	l.keys[0] = args[1]
	if keys, l.done = p.Peek(l.keys[:1]); len(keys) > 1 {
		return keys
	}
	l.keys[0] = ""
	return nil
}

// Fetched follows the fetch, and says whether it was worth doing.
func (l *Lookahead) Fetched(worthwhile bool) {
	if clear(l.keys[:]); !worthwhile { // they would keep the parser's buffer alive
		l.done += lookaheadPause
	}
}
