package pubsub_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/internal/pubsub"
)

func TestHubFollowsAModel(t *testing.T) {
	type subscription struct {
		who  int
		kind pubsub.Kind
		name string
	}
	var (
		hub     pubsub.Hub
		members [5]*pubsub.Subscriber
		heard   []subscription
	)
	for who := range members {
		members[who] = hub.Join(func(m pubsub.Message) {
			name := m.Channel
			if m.Kind == pubsub.Pattern {
				name = m.Pattern
			}
			heard = append(heard, subscription{who, m.Kind, name})
		})
	}
	rng, model := rand.New(rand.NewPCG(1, 2)), map[subscription]bool{}
	for range 5000 {
		s := subscription{rng.IntN(len(members)), pubsub.Kind(rng.IntN(3)), []string{"a", "b", "c", "d", "*"}[rng.IntN(5)]}
		switch rng.IntN(3) {
		case 0:
			members[s.who].Add(s.kind, s.name, nil)
			model[s] = true
		case 1:
			members[s.who].Remove(s.kind, s.name, nil)
			delete(model, s)
		default:
			names := []string{}
			for m := range model {
				if m.who == s.who && m.kind == s.kind {
					names = append(names, m.name)
				}
			}
			require.ElementsMatch(t, names, members[s.who].Names(s.kind))
			if s.kind == pubsub.Pattern {
				continue
			}
			var want []subscription
			for m := range model {
				if m.kind == s.kind && m.name == s.name || s.kind == pubsub.Channel && m.kind == pubsub.Pattern && (m.name == "*" || m.name == s.name) {
					want = append(want, m)
				}
			}
			heard = nil
			require.Equal(t, len(want), hub.Publish(s.kind, s.name, "payload"))
			require.ElementsMatch(t, want, heard)
		}
	}
	for _, member := range members {
		member.Leave()
	}
	require.True(t, hub.Idle())
}
