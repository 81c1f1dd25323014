package lock

import (
	"container/list"
	"context"
	"strings"
	"sync"
)

// Watch implements [Backend]. A Local also wakes for a lapse, so its waiters need no timers.
func (b *Local) Watch(ctx context.Context, name string, wake func()) (stop func(), err error) {
	if _, err := b.begin(ctx); err != nil {
		return nil, err
	}
	defer b.mu.Unlock()
	name = strings.Clone(name)
	watchers, ok := b.watchers.Get(name)
	if !ok {
		watchers = list.New()
		b.watchers.Set(name, watchers)
	}
	own := watchers.PushBack(wake)
	return sync.OnceFunc(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if watchers.Remove(own); watchers.Len() == 0 {
			b.watchers.Delete(name)
		}
	}), nil
}

func (b *Local) notify(name string) {
	if watchers, ok := b.watchers.Get(name); ok {
		for e := watchers.Front(); e != nil; e = e.Next() {
			e.Value.(func())()
		}
	}
}
