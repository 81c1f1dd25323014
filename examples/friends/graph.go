package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/marrow/marrow/store"
)

// Graph is who is friends with whom. Its store must not evict, as by default it does not.
type Graph struct{ DB *store.DB }

// Suggestion is a friend of friends.
type Suggestion struct {
	Name    string
	Through []string
}

// Befriend makes two people friends of each other.
func (g Graph) Befriend(a, b string) error { return g.both(a, b, (*store.Tx).SAdd) }

// Unfriend undoes Befriend.
func (g Graph) Unfriend(a, b string) error { return g.both(a, b, (*store.Tx).SRem) }

func (g Graph) both(a, b string, change func(*store.Tx, string, ...string) (int64, error)) error {
	if a == b {
		return errors.New("a friendship takes two people")
	}
	return g.DB.Atomic([]string{friendsOf(a), friendsOf(b)}, func(tx *store.Tx) error {
		if _, err := change(tx, friendsOf(a), b); err != nil {
			return err
		}
		_, err := change(tx, friendsOf(b), a)
		return err
	})
}

// Shared returns the friends of both, in order.
func (g Graph) Shared(a, b string) ([]string, error) {
	names, err := g.DB.SInter(friendsOf(a), friendsOf(b))
	slices.Sort(names)
	return names, err
}

// Suggest returns the friends of a user's friends, those with the most in common first.
// It reads one friend at a time, so it may miss a change that is made meanwhile.
func (g Graph) Suggest(user string) ([]Suggestion, error) {
	friends, err := g.DB.SMembers(friendsOf(user))
	if err != nil {
		return nil, err
	}
	slices.Sort(friends)
	through := map[string][]string{}
	for _, friend := range friends {
		strangers, err := g.DB.SDiff(friendsOf(friend), friendsOf(user))
		if err != nil {
			return nil, err
		}
		for _, name := range strangers {
			through[name] = append(through[name], friend)
		}
	}
	delete(through, user)

	var all []Suggestion
	for name, shared := range through {
		all = append(all, Suggestion{name, shared})
	}
	slices.SortFunc(all, func(a, b Suggestion) int {
		return cmp.Or(cmp.Compare(len(b.Through), len(a.Through)), cmp.Compare(a.Name, b.Name))
	})
	return all, nil
}

func friendsOf(user string) string { return "friends:" + user }
