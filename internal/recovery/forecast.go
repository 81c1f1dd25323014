package recovery

import (
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// forecast sizes a store's tables for the keys that the rest of a log seems to hold. Left to grow
// step by step, they would take half of the time of a replay that adds keys.
type forecast struct {
	db     *store.DB
	size   int64 // of the file
	offset int64 // at the last look
	looked bool
	// keys is each database's count at the last look, and room what it has been sized for.
	keys, room [store.Databases]int64
}

const (
	lookEvery = 1 << 20
	// mostGrowth bounds the cost of a wrong guess.
	mostGrowth = 6
)

func (f *forecast) at(offset int64) {
	if f.looked && offset-f.offset < lookEvery {
		return
	}
	for db, stats := range f.db.Stats().Databases {
		keys, added := stats.Keys, stats.Keys-f.keys[db]
		if f.keys[db] = keys; !f.looked || added <= 0 || keys+added <= f.room[db] {
			continue
		}
		coming := min(float64(added)/float64(offset-f.offset)*float64(f.size-offset)*1.05, float64(keys*(mostGrowth-1)))
		if coming > float64(keys)/2 { // or else the tables' own growth will do
			bridge.LayoutOf(f.db).Expect(db, int(coming))
			f.room[db] = keys + int64(coming)
		}
	}
	f.offset, f.looked = offset, true
}

// finish takes back a guess that was much too high.
func (f *forecast) finish() {
	for db, stats := range f.db.Stats().Databases {
		if f.room[db] > stats.Keys+stats.Keys/4 {
			bridge.LayoutOf(f.db).Tighten()
			return
		}
	}
}
