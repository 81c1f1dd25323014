package expiry

import "github.com/marrow/marrow/dict"

// Due does one [Index.Next] over a table, and appends to expired the keys there whose deadline is before now.
// The caller removes those. An entry with no deadline gives 0 or [Never].
func Due[E, K any](expired []K, x *Index, table *dict.Table[E], now int64, read func(*E) (K, int64), hash func(K) uint64) []K {
	from, to := x.Next(now)
	table.Range(from, to, func(entry *E) {
		switch key, deadline := read(entry); {
		case deadline == 0 || deadline == Never:
		case deadline < now:
			expired = append(expired, key)
		default:
			x.Note(hash(key), deadline)
		}
	})
	return expired
}
