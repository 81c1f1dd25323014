package report

import (
	"cmp"
	"time"

	"github.com/marrow/marrow/object"
)

// Report describes one file. Every figure of memory is in bytes, in a store with the default thresholds.
type Report struct {
	File     string `json:"file"`
	FileSize int64  `json:"file_bytes"`
	Format   string `json:"format"`
	Writer   string `json:"written_by,omitempty"`
	// Time is what TTLs count from. TimeIsOwn says that the file gave it.
	Time      time.Time `json:"time"`
	TimeIsOwn bool      `json:"time_from_dump"`

	Keys int64 `json:"keys"`
	// Memory is the whole store: KeyMemory, its own structures and the slack in its tables.
	Memory int64 `json:"marrow_bytes"`
	// KeyMemory is the keys with a usual share of the tables each. Each list of groups adds up to it.
	KeyMemory int64 `json:"key_bytes"`

	Types     []Group `json:"types"`
	Encodings []Group `json:"encodings"`
	Databases []Group `json:"databases"`
	Prefixes  []Group `json:"prefixes"`
	// OtherPrefixes is the sum of those too small to list.
	OtherPrefixes Usage `json:"other_prefixes"`
	// PrefixesApproximate says that some keys of a named prefix may be counted under a * instead.
	PrefixesApproximate bool `json:"prefixes_approximate"`

	Biggest    []Key     `json:"biggest_keys"`
	TTLs       []Group   `json:"ttls"`
	Thresholds []Option  `json:"thresholds"`
	Skipped    []Skipped `json:"skipped"`
	Notes      []string  `json:"notes"`
}

// Usage counts keys and their memory.
type Usage struct {
	Keys   int64 `json:"keys"`
	Memory int64 `json:"bytes"`
}

func (u *Usage) add(other Usage) {
	u.Keys += other.Keys
	u.Memory += other.Memory
}

// Group is some keys with something in common. A prefix is spelled by [quote].
type Group struct {
	Name string `json:"name"`
	Usage
}

func largestFirst(a, b Group) int {
	return cmp.Or(cmp.Compare(b.Memory, a.Memory), cmp.Compare(a.Name, b.Name))
}

// Key is one of the biggest keys. Its name is spelled by [quote].
type Key struct {
	Name     string          `json:"key"`
	DB       int             `json:"db"`
	Type     object.Type     `json:"type"`
	Encoding object.Encoding `json:"encoding"`
	Len      int             `json:"length"` // items, or a string's bytes
	Memory   int64           `json:"bytes"`
	Deadline int64           `json:"expires_unix_ms,omitempty"`
}

// Option is a change of thresholds, and what it would do.
type Option struct {
	Settings []Setting `json:"settings"`
	Keys     int64     `json:"keys_changed"`
	Saving   int64     `json:"bytes_saved"` // negative for a cost
	// NeedsRewrite says that loading the file does not bring the change, and writing the keys anew does.
	NeedsRewrite bool `json:"needs_rewrite"`
	// Suggested options touch different keys, so their savings add up.
	Suggested bool `json:"suggested"`
}

// Setting is a threshold, by its names in CONFIG SET and in [object.Config].
type Setting struct {
	Name  string `json:"name"`
	Field string `json:"field"`
	Value int    `json:"value"`
}

// Skipped counts things of one sort that marrow cannot hold, and that are in no other figure.
type Skipped struct {
	What  string `json:"what"`
	Count int64  `json:"count"`
}
