package main

import (
	"time"

	"github.com/marrow/marrow/store"
)

// launch is the day of bit 0. Signing in before it is an error.
var launch = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// Calendar is the days on which one user signed in. Give it times in the user's own zone.
type Calendar struct {
	db  *store.DB
	key string
}

// NewCalendar returns a user's calendar.
func NewCalendar(db *store.DB, user string) Calendar { return Calendar{db, "calendar:" + user} }

// SignIn marks a day, and reports whether this call was the first to do so.
func (c Calendar) SignIn(now time.Time) (first bool, err error) {
	old, err := c.db.SetBit(c.key, bitOf(now.Date()), 1)
	return err == nil && old == 0, err
}

// Count returns how many days are marked, with both ends included.
func (c Calendar) Count(from, to time.Time) (int64, error) {
	first, last := max(bitOf(from.Date()), 0), bitOf(to.Date())
	if last < first {
		return 0, nil // a negative offset would count from the end
	}
	return c.db.BitCount(c.key, &store.BitCount{Start: first, End: last, Unit: store.BitUnitBit})
}

// Month says of each day of a month whether it is marked. It reads them as one integer.
func (c Calendar) Month(year int, month time.Month) ([]bool, error) {
	first := bitOf(year, month, 1)
	days := make([]bool, bitOf(year, month+1, 1)-first)
	got, err := c.db.BitFieldRO(c.key, store.BitField{Offset: first, Width: len(days)}.Get())
	if err != nil {
		return nil, err
	}
	for i := range days {
		days[i] = got[0].Value>>(len(days)-1-i)&1 == 1
	}
	return days, nil
}

// Streak counts the marked days in a row up to now. Today does not break it, as it is not over.
func (c Calendar) Streak(now time.Time) (days int64, err error) {
	today := bitOf(now.Date())
	for day := today; day >= 0; day-- {
		bit, err := c.db.GetBit(c.key, day)
		if err != nil {
			return 0, err
		}
		if bit == 0 && day != today {
			break
		}
		days += bit
	}
	return days, nil
}

// bitOf counts in UTC, where every day has 24 hours.
func bitOf(year int, month time.Month, day int) int64 {
	return int64(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Sub(launch) / (24 * time.Hour))
}
