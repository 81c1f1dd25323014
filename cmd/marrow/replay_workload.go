package main

import (
	"errors"
	"io"
	"math"
	"strings"

	"github.com/marrow/marrow/internal/trace"
)

// A workload is a trace in memory: four bytes a request, and each distinct key once.
// It holds no pointers for the collector to follow while a replay is timed.
type workload struct {
	requests []uint32 // key numbers
	text     string   // the distinct keys, end to end
	bounds   []int    // key i is text[bounds[i]:bounds[i+1]]
}

func readWorkload(r io.Reader) (*workload, error) {
	w := &workload{bounds: []int{0}}
	var text strings.Builder
	numbers := map[string]uint32{}
	for key, err := range trace.Keys(r) {
		if err != nil {
			return nil, err
		}
		number, seen := numbers[string(key)]
		if !seen {
			if w.distinct() == math.MaxInt32 {
				return nil, errors.New("the trace has over 2 billion distinct keys")
			}
			number = uint32(w.distinct())
			numbers[string(key)] = number
			text.Write(key)
			w.bounds = append(w.bounds, text.Len())
		}
		w.requests = append(w.requests, number)
	}
	w.text = text.String()
	return w, nil
}

func (w *workload) distinct() int { return len(w.bounds) - 1 }

func (w *workload) key(number uint32) string { return w.text[w.bounds[number]:w.bounds[number+1]] }

func (w *workload) String() string {
	return grouped(len(w.requests)) + " requests, " + grouped(w.distinct()) + " distinct keys"
}
