package replica

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// sentinels finds the primary of one name, and keeps a link pointed at it.
type sentinels struct {
	*survey
	name  string
	given []string

	primary atomic.Pointer[string]
	link    atomic.Pointer[link]

	// These belong to the survey's goroutine.
	others []string // that the given ones know of
	epoch  uint64   // of the newest failover heard of
}

// An opinion is what one Sentinel says.
type opinion struct {
	from    string
	primary string
	epoch   uint64
	others  []string
}

func (r *Replica) followSentinels(ctx context.Context) error {
	p := r.primary.Failover()
	s := &sentinels{name: p.MasterName, given: distinct(p.SentinelAddrs)}
	s.survey = newSurvey(r, func(context.Context) (string, string, error) { return p.SentinelUsername, p.SentinelPassword, nil })
	if err := s.start(ctx, s.look); err != nil {
		return err
	}
	for _, addr := range s.given {
		r.workers.Go(func() { s.listen(addr) })
	}
	l := r.follow(route{find: s.find})
	s.link.Store(l)
	return l.awaitFirstSync(ctx)
}

func distinct(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// find falls back on the last primary, since no failover happens while the Sentinels are down.
func (s *sentinels) find(ctx context.Context) (string, error) {
	_ = s.fresh(ctx) // Status has the error
	return *s.primary.Load(), ctx.Err()
}

// look believes the Sentinel with the newest configuration. One that is cut off with the old primary still names that.
func (s *sentinels) look() error {
	addrs, majority := s.given, len(s.given)/2+1
	opinions, err := askAll(s.survey, addrs, majority, s.ask)
	if all := distinct(s.given, s.others); len(all) > len(addrs) && (len(opinions) < majority || len(opinions[0].others) >= len(addrs)) {
		addrs, majority = all, len(all)/2+1 // too few were given, or too few of them are up
		opinions, err = askAll(s.survey, addrs, majority, s.ask)
	}
	if err != nil {
		return fmt.Errorf("replica: asking the Sentinels for %q: %w", s.name, err)
	}
	best, had := opinions[0], s.primary.Load()
	for _, o := range opinions[1:] {
		if o.epoch > best.epoch || o.epoch == best.epoch && had != nil && o.primary == *had {
			best = o
		}
	}
	if best.epoch < s.epoch && (len(opinions) < majority || !s.wasReset(addrs)) {
		return nil
	}
	s.epoch, s.others = best.epoch, nil
	for _, o := range opinions {
		s.others = distinct(s.others, o.others, []string{o.from})
	}
	s.primary.Store(&best.primary)
	if l := s.link.Load(); l != nil && best.primary != *had {
		l.repoint()
	}
	return nil
}

// wasReset reports whether no Sentinel has the epoch that was heard of, as after the name was set up anew.
func (s *sentinels) wasReset(addrs []string) bool {
	all, err := askAll(s.survey, addrs, len(addrs), s.ask)
	return err == nil && !slices.ContainsFunc(all, func(o opinion) bool { return o.epoch >= s.epoch })
}

// ask takes the epoch first, so that the address is at least as new. An ACL need only allow the address.
func (s *sentinels) ask(c *conn) (o opinion, err error) {
	state, err := c.words("SENTINEL", "MASTER", s.name)
	if err != nil && !isRefusal(err) {
		return o, err
	}
	o.epoch, _ = strconv.ParseUint(valueOf(state, "config-epoch"), 10, 64)
	addr, err := c.words("SENTINEL", "GET-MASTER-ADDR-BY-NAME", s.name)
	if err != nil {
		return o, err
	} else if len(addr) != 2 {
		return o, &refusal{"SENTINEL", "no primary of that name"}
	}
	o.from, o.primary = c.addr, net.JoinHostPort(addr[0], addr[1])
	others, err := c.words("SENTINEL", "SENTINELS", s.name)
	if err != nil && !isRefusal(err) {
		return o, err
	}
	o.others = liveSentinels(others)
	return o, nil
}

// liveSentinels reads addresses from the fields of several Sentinels, in each of which the flags follow the address.
func liveSentinels(fields []string) (addrs []string) {
	var host, port string
	for i := 1; i < len(fields); i += 2 {
		switch value := fields[i]; fields[i-1] {
		case "ip":
			host = value
		case "port":
			port = value
		case "flags":
			if !strings.Contains(value, "s_down") {
				addrs = append(addrs, net.JoinHostPort(host, port))
			}
		}
	}
	return addrs
}

// listen brings the next round forward when a Sentinel announces a failover. A lost message only costs that.
func (s *sentinels) listen(addr string) {
	for r := s.replica; ; {
		if err := s.subscribe(addr); isRefusal(err) {
			return // asking on would flood its ACL log
		}
		select {
		case <-r.Done():
			return
		case <-time.After(beat):
		}
	}
}

func (s *sentinels) subscribe(addr string) error {
	r := s.replica
	c, err := r.dialAs(r.life, addr, probeBuffer, s.login)
	if err != nil {
		return err
	}
	defer c.close()
	defer context.AfterFunc(r.life, c.close)()
	c.readTimeout = r.timing.silence
	for _, err = c.words("SUBSCRIBE", "+switch-master"); err == nil; _, err = c.readWords("SUBSCRIBE") {
		s.wanted.Ring()
	}
	return err
}
