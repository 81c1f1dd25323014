package difftest

import (
	"math/rand/v2"
	"strconv"
	"strings"
)

// A pattern appends random arguments to args.
type pattern func(r *rand.Rand, args []string) []string

func literal(text string) pattern {
	return func(_ *rand.Rand, args []string) []string { return append(args, text) }
}

func between(low, high int64) pattern {
	return func(r *rand.Rand, args []string) []string {
		return append(args, strconv.FormatInt(low+r.Int64N(high-low+1), 10))
	}
}

func sequence(parts []pattern) pattern {
	return func(r *rand.Rand, args []string) []string {
		for _, part := range parts {
			args = part(r, args)
		}
		return args
	}
}

// joined makes one argument of its pieces. A lone piece may be a pool of phrases, and is left as it is.
func joined(pieces []pattern) pattern {
	if len(pieces) == 1 {
		return pieces[0]
	}
	return func(r *rand.Rand, args []string) []string {
		return append(args, strings.Join(sequence(pieces)(r, nil), ""))
	}
}

// oneOf takes a list in which each choice appears as often as its weight.
func oneOf(choices []pattern) pattern {
	return func(r *rand.Rand, args []string) []string { return pick(r, choices)(r, args) }
}

func repeated(p pattern, low, high int, counted bool) pattern {
	return func(r *rand.Rand, args []string) []string {
		n := low + r.IntN(high-low+1)
		if counted {
			args = append(args, strconv.Itoa(n))
		}
		for range n {
			args = p(r, args)
		}
		return args
	}
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }
