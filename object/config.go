package object

import "fmt"

// Config holds the thresholds at which a value leaves its compact encoding.
// Each field is the Redis setting of the same name. Start from [DefaultConfig]:
// a zero threshold leaves next to no room in the compact encoding.
type Config struct {
	HashMaxListpackEntries int // fields
	HashMaxListpackValue   int // bytes in a field or a value
	SetMaxIntsetEntries    int
	SetMaxListpackEntries  int
	SetMaxListpackValue    int
	ZSetMaxListpackEntries int
	ZSetMaxListpackValue   int

	// ListMaxListpackSize bounds one listpack of a list: a count of items if
	// positive, or -1 to -5 for 4, 8, 16, 32 or 64 KiB.
	ListMaxListpackSize int
	// ListCompressDepth is how many nodes at each end of a quicklist stay
	// uncompressed. Zero turns compression off.
	ListCompressDepth int

	// A stream starts a new listpack at either of these. Zero means no bound.
	StreamNodeMaxBytes   int
	StreamNodeMaxEntries int
	// A new stream remembers a producer's idempotent IDs for so many seconds, and so many of them. Zero means 100.
	StreamIDMPDuration int
	StreamIDMPMaxSize  int

	HLLSparseMaxBytes int // past which a HyperLogLog turns dense
}

// DefaultConfig returns the defaults of Redis 8.8.
func DefaultConfig() Config {
	return Config{
		HashMaxListpackEntries: 512,
		HashMaxListpackValue:   64,
		SetMaxIntsetEntries:    512,
		SetMaxListpackEntries:  128,
		SetMaxListpackValue:    64,
		ZSetMaxListpackEntries: 128,
		ZSetMaxListpackValue:   64,
		ListMaxListpackSize:    -2,
		StreamNodeMaxBytes:     4096,
		StreamNodeMaxEntries:   100,
		StreamIDMPDuration:     100,
		StreamIDMPMaxSize:      100,
		HLLSparseMaxBytes:      3000,
	}
}

var defaults = DefaultConfig()

// orDefault makes the zero value of each collection usable.
func (c *Config) orDefault() *Config {
	if c == nil {
		return &defaults
	}
	return c
}

// Validate names the first field that is out of range.
func (c Config) Validate() error {
	for _, f := range []struct {
		name       string
		value, min int
	}{
		{"HashMaxListpackEntries", c.HashMaxListpackEntries, 0},
		{"HashMaxListpackValue", c.HashMaxListpackValue, 0},
		{"SetMaxIntsetEntries", c.SetMaxIntsetEntries, 0},
		{"SetMaxListpackEntries", c.SetMaxListpackEntries, 0},
		{"SetMaxListpackValue", c.SetMaxListpackValue, 0},
		{"ZSetMaxListpackEntries", c.ZSetMaxListpackEntries, 0},
		{"ZSetMaxListpackValue", c.ZSetMaxListpackValue, 0},
		{"ListMaxListpackSize", c.ListMaxListpackSize, -5},
		{"ListCompressDepth", c.ListCompressDepth, 0},
		{"StreamNodeMaxBytes", c.StreamNodeMaxBytes, 0},
		{"StreamNodeMaxEntries", c.StreamNodeMaxEntries, 0},
		{"HLLSparseMaxBytes", c.HLLSparseMaxBytes, 0},
	} {
		if f.value < f.min {
			return fmt.Errorf("object: %s is %d, below its minimum of %d", f.name, f.value, f.min)
		}
	}
	if err := c.streamWindow().Validate(); err != nil {
		return fmt.Errorf("object: StreamIDMPDuration or StreamIDMPMaxSize: %w", err)
	}
	return nil
}

// Follow makes a list, hash, set or sorted set take its thresholds from cfg, as that is at the time of
// each later write. A store can thus change the thresholds of all its values at once.
func Follow(v Value, cfg *Config) {
	switch v := v.(type) {
	case *List:
		v.cfg = cfg
	case *Hash:
		v.cfg = cfg
	case *Set:
		v.cfg = cfg
	case *ZSet:
		v.cfg = cfg
	}
}
