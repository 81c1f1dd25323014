package num

import (
	"math"
	"strconv"
	"strings"
)

var byteUnits = map[string]uint64{"": 1, "b": 1, "k": 1e3, "kb": 1 << 10, "m": 1e6, "mb": 1 << 20, "g": 1e9, "gb": 1 << 30}

// ParseBytes reads a size as redis.conf writes it, in any letter case: 1k is 1000, and 1kb is 1024.
func ParseBytes(s string) (int64, bool) {
	unit := strings.TrimLeft(s, "0123456789")
	scale := byteUnits[strings.ToLower(unit)]
	n, err := strconv.ParseUint(s[:len(s)-len(unit)], 10, 63)
	if err != nil || scale == 0 || n > math.MaxInt64/scale {
		return 0, false
	}
	return int64(n * scale), true
}
