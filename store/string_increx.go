package store

import (
	"math"
	"strconv"
	"time"

	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/internal/record"
)

// IncrEXArgs holds the options of INCREX.
type IncrEXArgs[N int64 | float64 | string] struct {
	By N // there is no default: zero adds nothing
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
type IncrEXResult[N int64 | float64 | string] struct {
	Value            N
	AppliedIncrement N // 0 if the sum was refused
}

// IncrEXInt is [DB.IncrBy] with bounds and a TTL. Without bounds, those of int64 apply.
func (c *commands) IncrEXInt(key string, args IncrEXArgs[int64]) (IncrEXResult[int64], error) {
	low, high := args.LBound.Or(math.MinInt64), args.UBound.Or(math.MaxInt64)
	if low > high {
		return IncrEXResult[int64]{}, errBounds
	}
	k := c.cursor()
	return incrEX(k, key, args, record.String, "incrby", func() (result IncrEXResult[int64], text string, err error) {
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
	if math.IsNaN(args.LBound.Value) || math.IsNaN(args.UBound.Value) {
		return IncrEXResult[float64]{}, errBounds
	}
	return incrEXLong(c, key, args, func(f float64) (num.Float, bool) { return num.FloatOf(f), true }, num.Float64)
}

// IncrEXDecimal is [DB.IncrByDecimal] with bounds and a TTL.
func (c *commands) IncrEXDecimal(key string, args IncrEXArgs[string]) (IncrEXResult[string], error) {
	return incrEXLong(c, key, args, num.ParseFloat, func(text string) string { return text })
}

var errBounds = invalid("no number lies between LBound and UBound")

// incrEXLong computes in long doubles, which read makes from the arguments. Shape turns text into a result.
func incrEXLong[N float64 | string](c *commands, key string, args IncrEXArgs[N],
	read func(N) (num.Float, bool), shape func(string) N,
) (IncrEXResult[N], error) {
	limits := num.Limits{Low: num.MaxFloat.Neg(), High: num.MaxFloat, Saturate: args.Saturate}
	by, byOK := read(args.By)
	lowOK, highOK := true, true
	if args.LBound.OK {
		limits.Low, lowOK = read(args.LBound.Value)
	}
	if args.UBound.OK {
		limits.High, highOK = read(args.UBound.Value)
	}
	switch {
	case !byOK || !lowOK || !highOK:
		return IncrEXResult[N]{}, ErrNotFloat
	case limits.High.Less(limits.Low):
		return IncrEXResult[N]{}, errBounds
	}
	k := c.cursor()
	return incrEX(k, key, args, record.Text, "incrbyfloat", func() (result IncrEXResult[N], text string, err error) {
		step, err := k.step(by, limits)
		if err != nil {
			return result, "", err
		}
		text = step.Value.String()
		if result = (IncrEXResult[N]{shape(text), shape(step.Applied.String())}); step.Refused {
			text = ""
		}
		return result, text, nil
	})
}

func (k *cursor) step(by num.Float, limits num.Limits) (step num.Step, err error) {
	stored, err := k.number()
	switch old, ok := num.ParseFloat(stored); {
	case err != nil:
	case !ok:
		err = ErrNotFloat
	case old.IsInf() || by.IsInf():
		err = ErrNotFinite
	default:
		if step = limits.Add(old, by); step.Applied.IsInf() {
			err = ErrOverflow
		}
	}
	return step, err
}

// incrEX stores the text that add works out, unless that is empty.
func incrEX[N int64 | float64 | string](k *cursor, key string, args IncrEXArgs[N], kind record.Kind, event string,
	add func() (IncrEXResult[N], string, error),
) (result IncrEXResult[N], err error) {
	expires := args.TTL != 0 || !args.ExpireAt.IsZero()
	switch {
	case args.Persist && expires:
		return result, invalid("Persist excludes TTL and ExpireAt")
	case args.ENX && !expires:
		return result, invalid("ENX needs TTL or ExpireAt")
	}
	life, err := k.c.lifetime(args.TTL, args.ExpireAt, !expires && !args.Persist)
	if err != nil {
		return result, err
	}
	err = k.write(key, func() (err error) {
		var text string
		if result, text, err = add(); err != nil || text == "" {
			return err
		}
		life := life
		if args.ENX && k.deadline() != 0 {
			life = lifetime{keep: true}
		}
		persisted := args.Persist && k.deadline() != 0
		if err = k.putStringUntil(kind, key, text, life, unreported, event); err == nil && persisted {
			k.notifyDeadline(key, 0)
		}
		return err
	})
	if err != nil {
		return IncrEXResult[N]{}, err
	}
	return result, nil
}
