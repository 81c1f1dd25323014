package command

import (
	"math"
	"slices"
	"strconv"
)

// OK returns the status OK.
func OK() Reply { return status("OK") }

// Status returns a simple string. Line ends become spaces.
func Status(text string) Reply { return status(oneLine(text)) }

// status is [Status] for text that has no line end.
func status(text string) Reply { return Reply{form: &scalars[KindStatus], text: text} }

// Null returns the reply for a missing value.
func Null() Reply { return Reply{form: &scalars[KindNull]} }

// NullArray returns the reply for a missing array.
func NullArray() Reply { return Reply{form: &scalars[KindNullArray]} }

// Bulk returns a binary-safe string.
func Bulk(text string) Reply { return Reply{form: &scalars[KindBulk], text: text} }

// Verbatim returns text with a three-letter format, such as "txt".
func Verbatim(format, text string) Reply {
	var tag [3]byte
	copy(tag[:], format+"   ")
	return Reply{form: &scalars[KindVerbatim], text: text, n: int64(tag[0])<<16 | int64(tag[1])<<8 | int64(tag[2])}
}

// BigNumber returns an integer of any size, from its digits.
func BigNumber(digits string) Reply {
	return Reply{form: &scalars[KindBigNumber], text: oneLine(digits)}
}

// Int returns an integer.
func Int(n int64) Reply { return Reply{form: &scalars[KindInt], n: n} }

// Bool returns a RESP3 boolean. Most of Redis's commands reply with an [Int] instead.
func Bool(b bool) Reply { return Reply{form: &scalars[KindBool], n: oneIf(b)} }

// Float returns a double.
func Float(f float64) Reply { return Reply{form: &scalars[KindFloat], n: int64(math.Float64bits(f))} }

// Array returns an array, which keeps the slice. In any aggregate, an item of [KindNone] counts as [Null].
func Array(items ...Reply) Reply { return replyArray.of(items) }

// Strings returns an array of bulk strings, which keeps the slice.
func Strings(texts ...string) Reply { return bulkArray.of(texts) }

// Map returns a map of keys and values given in turn. A last key with no value gets [Null].
func Map(keysAndValues ...Reply) Reply {
	if len(keysAndValues)%2 != 0 {
		keysAndValues = append(slices.Clip(keysAndValues), Null())
	}
	return replyMap.of(keysAndValues)
}

// Set returns a set.
func Set(items ...Reply) Reply { return replySet.of(items) }

// Push returns a message that no command asked for.
func Push(items ...Reply) Reply { return replyPush.of(items) }

// as makes an array a set or a map. Other replies pass through.
func (r Reply) as(kind Kind) Reply {
	if r.Kind() == KindArray {
		r.form = &form{kind, r.form.items}
	}
	return r
}

func oneIf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }
