package biased

import "iter"

// patience is how many times a goroutine looks whether a chore has ended, before it sleeps: some tens of
// microseconds. That outlasts a step, and costs less than waking up does.
const patience = 1 << 17

// Chore is for background work on a lock that is held, and is to be released as soon as the loop ends.
// It allows up to n short steps, but after the first only while nobody is waiting.
func (l *Lock) Chore(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		l.chore.Store(true)
		defer l.chore.Store(false)
		for i := range n {
			if !yield(i) || l.waiting.Load() > 0 {
				return
			}
		}
	}
}

func (l *Lock) outlastChore() {
	for range patience {
		if !l.chore.Load() {
			return
		}
	}
}
