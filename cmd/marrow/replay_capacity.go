package main

import (
	"fmt"
	"strconv"
	"strings"
)

// A capacity is a number of keys, or else a percentage of a trace's distinct keys.
type capacity struct {
	keys    int
	percent float64
}

func parseCapacity(text string) (capacity, error) {
	if number, ok := strings.CutSuffix(text, "%"); ok {
		if p, err := strconv.ParseFloat(strings.TrimSpace(number), 64); err == nil && p > 0 && p <= 100 {
			return capacity{percent: p}, nil
		}
	} else if n, err := strconv.Atoi(text); err == nil && n > 0 {
		return capacity{keys: n}, nil
	}
	return capacity{}, fmt.Errorf("%q is neither a number of keys above 0 (10000) nor a percentage above 0 and up to 100 (2.5%%)", text)
}

// of returns the number of keys, rounded down but at least one.
func (c capacity) of(distinct int) int {
	const slack = 1e-6 // keeps 0.57% of 10000 from being 56.999...
	return max(c.keys, int(c.percent*float64(distinct)/100+slack), 1)
}
