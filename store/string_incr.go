package store

import (
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/internal/record"
)

// number returns the text of a counter, for use under the lock only. A missing key is "0".
func (k *cursor) number() (string, error) {
	if k.entry == nil {
		return "0", nil
	}
	t, err := textOf(k.entry)
	return t.borrow(), err
}

func (k *cursor) integer() (int64, error) {
	text, err := k.number()
	n, ok := num.ParseInt(text)
	if err == nil && !ok {
		err = ErrNotInteger
	}
	return n, err
}

// putInteger stores a counter as text, so that Get can lend it like any other string.
func (k *cursor) putInteger(key string, n, deadline int64) error {
	var buf [num.MaxIntLen]byte
	return k.putString(record.String, key, mem.String(strconv.AppendInt(buf[:0], n, 10)), deadline, unreported)
}

// Incr is [DB.IncrBy] of 1.
func (c *commands) Incr(key string) (int64, error) { return c.IncrBy(key, 1) }

// Decr is [DB.IncrBy] of -1.
func (c *commands) Decr(key string) (int64, error) { return c.IncrBy(key, -1) }

// DecrBy is [DB.IncrBy] of the opposite amount.
func (c *commands) DecrBy(key string, amount int64) (int64, error) {
	if amount == math.MinInt64 {
		return 0, ErrOverflow
	}
	return c.IncrBy(key, -amount)
}

// IncrBy adds to the integer that a string spells, and returns the sum. A missing key counts as 0. The TTL stays.
func (c *commands) IncrBy(key string, amount int64) (sum int64, err error) {
	err = c.write(key, func(k cursor) error {
		n, err := k.integer()
		if err != nil {
			return err
		}
		var ok bool
		if sum, ok = num.AddInt(n, amount); !ok {
			return ErrOverflow
		}
		if err = k.putInteger(key, sum, k.deadline()); err == nil {
			k.notify(key, StringEvents, "incrby")
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return sum, nil
}

// IncrByFloat is [DB.IncrBy] for any number. Like Redis on x86-64 it adds with
// 64 bits of precision and stores 17 decimals, so 0.1 and 0.2 make "0.3".
func (c *commands) IncrByFloat(key string, amount float64) (float64, error) {
	result, err := c.IncrEXFloat(key, IncrEXArgs[float64]{By: amount})
	return result.Value, err
}

// IncrEXArgs holds the options of INCREX.
type IncrEXArgs[N int64 | float64] struct {
	By N
	// A sum outside the bounds is refused, and nothing changes. With Saturate it moves to the nearer bound.
	LBound, UBound Maybe[N]
	Saturate       bool

	// At most one of these three. With none, the TTL stays.
	TTL      time.Duration
	ExpireAt time.Time
	Persist  bool
	// ENX applies TTL or ExpireAt only to a key that has no TTL, as a rate limiter's window needs.
	ENX bool
}

// IncrEXResult is what INCREX did.
type IncrEXResult[N int64 | float64] struct {
	Value            N
	AppliedIncrement N // 0 if the sum was refused
}

// IncrEXInt is [DB.IncrBy] with bounds and a TTL. Without bounds, those of int64 apply.
func (c *commands) IncrEXInt(key string, args IncrEXArgs[int64]) (IncrEXResult[int64], error) {
	low, high := args.LBound.Or(math.MinInt64), args.UBound.Or(math.MaxInt64)
	return incrEX(c, key, args, record.String, "incrby", func(k *cursor) (result IncrEXResult[int64], text string, err error) {
		n, err := k.integer()
		if err != nil {
			return result, "", err
		}
		sum, exact := num.AddInt(n, args.By)
		if !exact {
			sum = args.By>>63 ^ math.MaxInt64 // the limit that it passed
		}
		bounded := min(max(sum, low), high)
		if (!exact || bounded != sum) && !args.Saturate {
			return IncrEXResult[int64]{Value: n}, "", nil
		}
		if applied := bounded - n; (applied > 0) == (bounded > n) {
			return IncrEXResult[int64]{bounded, applied}, strconv.FormatInt(bounded, 10), nil
		}
		return result, "", ErrOverflow
	})
}

// IncrEXFloat is [DB.IncrByFloat] with bounds and a TTL.
func (c *commands) IncrEXFloat(key string, args IncrEXArgs[float64]) (IncrEXResult[float64], error) {
	bounds := num.Bounds{Low: args.LBound.Or(math.Inf(-1)), High: args.UBound.Or(math.Inf(1)), Saturate: args.Saturate}
	return incrEX(c, key, args, record.Text, "incrbyfloat", func(k *cursor) (result IncrEXResult[float64], text string, err error) {
		if text, err = k.number(); err != nil {
			return result, "", err
		}
		step, err := num.AddFloatWithin(text, args.By, bounds)
		if errors.Is(err, num.ErrBounds) {
			err = invalid(err.Error())
		}
		if step.Refused {
			step.Text = ""
		}
		return IncrEXResult[float64]{step.Value, step.Applied}, step.Text, err
	})
}

// incrEX stores the text that add works out, unless that is empty.
func incrEX[N int64 | float64](c *commands, key string, args IncrEXArgs[N], kind record.Kind, event string,
	add func(*cursor) (IncrEXResult[N], string, error),
) (result IncrEXResult[N], err error) {
	expires := args.TTL != 0 || !args.ExpireAt.IsZero()
	switch {
	case args.Persist && expires:
		return result, invalid("Persist excludes TTL and ExpireAt")
	case args.ENX && !expires:
		return result, invalid("ENX needs TTL or ExpireAt")
	case args.LBound.OK && args.UBound.OK && args.LBound.Value > args.UBound.Value:
		return result, invalid("LBound is above UBound")
	}
	life, err := c.lifetime(args.TTL, args.ExpireAt, !expires && !args.Persist)
	if err != nil {
		return result, err
	}
	err = c.write(key, func(k cursor) (err error) {
		var text string
		if result, text, err = add(&k); err != nil || text == "" {
			return err
		}
		life := life
		if args.ENX && k.deadline() != 0 {
			life = lifetime{keep: true}
		}
		return k.putStringUntil(kind, key, text, life, unreported, event)
	})
	if err != nil {
		return IncrEXResult[N]{}, err
	}
	return result, nil
}
