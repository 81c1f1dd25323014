package store

import (
	"math"
	"slices"
)

// What the commands on lists, hashes, sets and sorted sets have in common.

var (
	errNoKeys        = invalid("want at least one key")
	errNoMembers     = invalid("want at least one member")
	errNegativeCount = invalid("count is negative")
	errNegativeLimit = invalid("limit is negative")
)

// orNotFound turns a command that went well but found nothing into ErrNotFound.
func orNotFound(found bool, err error) error {
	if err == nil && !found {
		return ErrNotFound
	}
	return err
}

// orEmpty makes a successful reply with no items an empty slice, as go-redis does, rather than nil.
func orEmpty[T any](items []T, err error) ([]T, error) {
	if err == nil && items == nil {
		return []T{}, nil
	}
	return items, err
}

// removeEach counts the items that remove says it has removed.
func removeEach(items []string, remove func(string) bool) (removed int64) {
	for _, item := range items {
		if remove(item) {
			removed++
		}
	}
	return removed
}

// MaxRepeats is the most items that a negative count may ask a random sample for.
const MaxRepeats = 1 << 24

// maxRepeatedBytes bounds what a command copies, if it can name one large value any number of times.
const maxRepeatedBytes = 1 << 30

var errTooManyRepeats = invalid("a negative count may ask for at most 16777216 items")

// sampleSize returns how many of size items a count draws. A negative count, at least -MaxRepeats, allows repeats.
func sampleSize(count int64, size int) int {
	if count < 0 && size > 0 {
		return int(-count)
	}
	return int(min(max(count, 0), int64(size)))
}

// matching keeps those items of a scan's page, of width strings each, whose first fits the pattern. With none it returns nil.
func matching(page []string, pattern string, width int) []string {
	kept := page
	if pattern != "" {
		kept = page[:0]
		for rest := page; len(rest) > 0; rest = rest[width:] {
			if matches(pattern, rest[0]) {
				kept = append(kept, rest[:width]...)
			}
		}
	}
	const usualPage = 64
	switch {
	case len(kept) == 0:
		return nil
	case cap(page) > max(usualPage, 2*len(kept)): // a few matches must not keep a long page alive
		return slices.Clone(kept)
	}
	clear(page[len(kept):])
	return kept
}

// listInt narrows an index or a count. No collection is long enough to tell the difference.
func listInt(n int64) int { return int(max(-math.MaxInt, min(n, math.MaxInt))) }
