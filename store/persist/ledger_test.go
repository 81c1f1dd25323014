package persist_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
)

// The ledger is a load for many goroutines at once. Each clerk numbers its entries from 1, and pushes them
// on "queue"; all but the plain ones also count them, in the same transaction or script. Movers block on
// "queue", and take entries to "done".
const (
	clerks = 6
	movers = 2
)

// A tally is how many entries each clerk has made, and then how many have been moved.
type tally [clerks + 1]int

const moved = clerks

func counterOf(clerk int) string { return "count:" + strconv.Itoa(clerk) }
func isPlain(clerk int) bool     { return clerk%3 == 0 }

func enter(db *store.DB, ask asker, clerk, n int) (err error) {
	entry := fmt.Sprint(clerk, ":", n)
	switch clerk % 3 {
	case 0:
		_, err = db.RPush("queue", entry)
	case 1:
		_, err = ask("EVAL", "redis.call('rpush', 'queue', ARGV[1]) redis.call('incr', KEYS[1])", "1", counterOf(clerk), entry)
	default:
		err = db.Atomic([]string{"queue", counterOf(clerk)}, func(tx *store.Tx) error {
			_, counted := tx.Incr(counterOf(clerk))
			_, pushed := tx.RPush("queue", entry)
			return errors.Join(counted, pushed)
		})
	}
	return err
}

// runLedger goes on from a tally until each clerk has made so many more entries, or has met an error.
// It calls acked, from many goroutines, with a place in the tally that has grown by one.
func runLedger(db *store.DB, from tally, entries int, acked func(place int)) error {
	ctx, stop := context.WithCancel(context.Background())
	var writers, readers sync.WaitGroup
	for range movers {
		readers.Go(func() {
			for {
				if _, err := db.BLMove(ctx, "queue", "done", "LEFT", "RIGHT", 0); err != nil {
					return
				}
				acked(moved)
			}
		})
	}
	errs := make([]error, clerks)
	for clerk := range clerks {
		ask := askerOf(db)
		writers.Go(func() {
			for i := 0; i < entries && errs[clerk] == nil; i++ {
				if errs[clerk] = enter(db, ask, clerk, from[clerk]+i+1); errs[clerk] == nil {
					acked(clerk)
				}
			}
		})
	}
	writers.Wait()
	stop()
	readers.Wait()
	return errors.Join(errs...)
}

// audit requires that a ledger has no gap, repeat or half entry, and all that was acknowledged.
// It returns the tally, and the entries in the order in which they were made.
func audit(t *testing.T, db *store.DB, acked tally, when string) (found tally, entries []string) {
	done, err := db.LRange("done", 0, -1)
	require.NoError(t, err)
	queue, err := db.LRange("queue", 0, -1)
	require.NoError(t, err)
	found[moved], entries = len(done), slices.Concat(done, queue)
	for _, entry := range entries {
		clerk := int(entry[0] - '0')
		if found[clerk]++; entry[2:] != strconv.Itoa(found[clerk]) {
			require.Failf(t, "an entry is lost or repeated", "%s: entry %d of its clerk is %s", when, found[clerk], entry)
		}
	}
	for place, n := range found {
		require.GreaterOrEqual(t, n, acked[place], "%s: found %v, but %v were acknowledged", when, found, acked)
		if place != moved && !isPlain(place) {
			count, _ := db.Get(counterOf(place))
			require.Equal(t, strings.TrimPrefix(strconv.Itoa(n), "0"), count, "%s: half of a transaction or script", when)
		}
	}
	return found, entries
}
