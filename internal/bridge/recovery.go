package bridge

import "github.com/marrow/marrow/rdb"

// Recovery fills a new store from files. From [Recover] to Settle the store has no limits and nothing in it
// expires, so that logged commands can be replayed on it. OnRemove hears of nothing until after Finish.
// To give up at any point, close the store.
type Recovery interface {
	// Load adds the keys of a file of at most this size, on several cores. A key that is already there is an error.
	Load(file *rdb.Reader, size int64) error
	// LoadWithin is Load for a file that nothing follows, and needs little more memory than the limits, of which zero
	// is none. It frees keys as it goes and counts them, or if the policy cannot, stops with an [ExcessError].
	LoadWithin(file *rdb.Reader, size int64, limits Need) (expired, evicted int64, err error)
	// Settle ends the replay, and frees what has expired. It returns what
	// eviction cannot free, and whether that is within the store's limits.
	Settle() (need Need, fits bool)
	// Finish follows Settle. It gives later effects to j, unless that is nil,
	// starting with what Settle freed and what must be evicted. It does not wait for them.
	Finish(j Journal)
}

// Need is an amount of what MaxMemory and MaxKeys bound.
type Need struct{ Memory, Keys int64 }

// ExcessError is what the first part of a file needs, which is already too much.
type ExcessError Need

func (ExcessError) Error() string { return "the data is larger than the store's limits" }

type recoverer interface{ Recover() Recovery }

// Recover starts the recovery of a store that no other goroutine has.
func Recover(v View) Recovery { return EngineOf(v).(recoverer).Recover() }
