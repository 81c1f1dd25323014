package main

import (
	"fmt"
	"time"

	"github.com/marrow/marrow/store"
)

const keepDays = 90

// Counter estimates the visitors of one page. Its days are those of UTC.
type Counter struct {
	DB   *store.DB
	Page string
}

// Visit notes that somebody saw the page today.
func (c Counter) Visit(visitor string) error {
	key := c.key(c.DB.Now())
	return c.DB.Atomic([]string{key}, func(tx *store.Tx) error {
		if _, err := tx.PFAdd(key, visitor); err != nil {
			return err
		}
		_, err := tx.ExpireNX(key, keepDays*24*time.Hour) // only the day's first visit sets it
		return err
	})
}

// Unique estimates how many different visitors came in the last so many days, today included.
func (c Counter) Unique(days int) (int64, error) {
	if days < 1 || days > keepDays {
		return 0, fmt.Errorf("can count 1 to %d days, not %d", keepDays, days)
	}
	now := c.DB.Now()
	keys := make([]string, days)
	for i := range keys {
		keys[i] = c.key(now.Add(-time.Duration(i) * 24 * time.Hour))
	}
	return c.DB.PFCount(keys...)
}

// key has the free text last, where it cannot be mistaken for another part.
func (c Counter) key(day time.Time) string {
	return "visitors:" + day.UTC().Format(time.DateOnly) + ":" + c.Page
}
