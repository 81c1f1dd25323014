package bench

import "slices"

// A fixture knows which collections a server holds from earlier cases.
type fixture struct {
	family string
	held   []string
}

// prepare returns a call that clears away what a case must not find, and the words to build then.
func (f *fixture) prepare(c commandCase) (clean, missing []string) {
	clean = []string{"DEL", "out", "other", "lastbit", "sparse", "sparse2"}
	if !c.scale.shared || f.family != c.family || len(f.held) == 0 {
		clean, f.family, f.held = []string{"FLUSHALL"}, c.family, nil
	}
	for _, word := range c.words {
		if slices.Contains(f.held, word) {
			continue
		}
		if missing = append(missing, word); c.scale.shared && thresholds[kindOfKey(word)] > 0 {
			f.held = append(f.held, word)
		}
	}
	return clean, missing
}

// A stage keeps the same data in marrow and, unless that is nil, in Redis.
type stage struct {
	marrow *marrowSide
	redis  *redisSide
	fixture
}

// load gives both sides a case's data, and returns the case ready to run, and whether a shared key was built.
func (st *stage) load(c commandCase) (ready commandCase, built bool) {
	m, r := st.marrow, st.redis
	mirror := func(args ...string) {
		if r != nil && c.inRedis() {
			r.queue(args)
		}
	}
	clean, missing := st.prepare(c)
	m.ask(clean...)
	mirror(clean...)
	for _, word := range missing {
		shared := slices.Contains(st.held, word)
		restore := shared && word != "key:" && c.inRedis()
		for args := range c.scale.build(word) {
			if m.ask(args...); !restore {
				mirror(args...)
			}
		}
		if built = built || shared; restore {
			// marrow restores it too, since a value that was loaded lies in memory unlike one that grew.
			args := []string{"RESTORE", word, "0", must(m.Dump(word)), "REPLACE"}
			if mirror(args...); r != nil {
				r.send()
			}
			m.ask(args...)
		}
	}
	if r != nil {
		r.flush()
		r.out = nil
	}
	m.forget()
	return c.resolved(m.payload), built
}
