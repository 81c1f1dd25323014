package store

import (
	"math"
	"strconv"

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
	k := c.cursor()
	err = k.write(key, func() error {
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
	sum, err := c.addFloat(key, num.FloatOf(amount), true)
	return num.Float64(sum), err
}

// IncrByDecimal is [DB.IncrByFloat] with the amount and the sum as text, which keeps digits that a float64 would lose.
func (c *commands) IncrByDecimal(key, amount string) (string, error) {
	delta, ok := num.ParseFloat(amount)
	return c.addFloat(key, delta, ok)
}

// addFloat reports a key of the wrong type ahead of an amount that is not valid, as Redis does.
func (c *commands) addFloat(key string, amount num.Float, valid bool) (sum string, err error) {
	k := c.cursor()
	err = k.write(key, func() error {
		stored, err := k.number()
		if err != nil {
			return err
		}
		if !valid {
			return ErrNotFloat
		}
		var buf [num.FloatLen]byte
		text, err := num.AppendSum(buf[:0], stored, amount)
		if err != nil {
			return err
		}
		sum = string(text)
		return k.putStringUntil(record.Text, key, sum, lifetime{keep: true}, unreported, "incrbyfloat")
	})
	if err != nil {
		return "", err
	}
	return sum, nil
}
