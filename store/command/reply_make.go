package command

import (
	"math"
	"slices"

	"github.com/marrow/marrow/store"
)

// OK returns the status OK.
func OK() Reply { return Reply{form: &scalars[KindStatus], text: "OK"} }

// Status returns a simple string. Line ends become spaces.
func Status(text string) Reply { return Reply{form: &scalars[KindStatus], text: oneLine(text)} }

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

// Format returns the format of a verbatim string, and otherwise "".
func (r Reply) Format() string {
	if r.Kind() != KindVerbatim {
		return ""
	}
	return string([]byte{byte(r.n >> 16), byte(r.n >> 8), byte(r.n)})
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
func Array(items ...Reply) Reply { return aggregate(KindArray, replyItems(items)) }

// Strings returns an array of bulk strings, which keeps the slice.
func Strings(texts ...string) Reply { return aggregate(KindArray, bulkItems(texts)) }

// Map returns a map of keys and values given in turn. A last key with no value gets [Null].
func Map(keysAndValues ...Reply) Reply {
	if len(keysAndValues)%2 != 0 {
		keysAndValues = append(slices.Clip(keysAndValues), Null())
	}
	return Array(keysAndValues...).as(KindMap)
}

// Set returns a set.
func Set(items ...Reply) Reply { return Array(items...).as(KindSet) }

// Push returns a message that no command asked for.
func Push(items ...Reply) Reply { return Array(items...).as(KindPush) }

// as makes a new array, which nothing else refers to, a set, a map or a push. Other replies pass through.
func (r Reply) as(kind Kind) Reply {
	if r.Kind() == KindArray {
		r.form.kind = kind
	}
	return r
}

// aggregate returns a reply of a kind that has items, in one allocation.
func aggregate[T any, P interface {
	*T
	items
}](kind Kind, list T) Reply {
	both := &struct {
		form
		list T
	}{list: list}
	both.form = form{kind, P(&both.list)}
	return Reply{form: &both.form}
}

// items lets a typed method's slice be a reply as it is, with no Reply made for each item until it is read.
type items interface {
	len() int
	at(i int) Reply
}

type replyItems []Reply

func (s replyItems) len() int { return len(s) }

func (s replyItems) at(i int) Reply {
	if s[i].form == nil { // no protocol can leave a gap
		return Null()
	}
	return s[i]
}

type bulkItems []string

func (s bulkItems) len() int       { return len(s) }
func (s bulkItems) at(i int) Reply { return Bulk(s[i]) }

type mappedItems[T any] struct {
	values []T
	shape  func(T) Reply
}

func (s mappedItems[T]) len() int       { return len(s.values) }
func (s mappedItems[T]) at(i int) Reply { return s.shape(s.values[i]) }

// arrayOf returns an array with an item for each value. The function runs when an item is read.
func arrayOf[T any](values []T, shape func(T) Reply) Reply {
	return aggregate(KindArray, mappedItems[T]{values, shape})
}

type pairedItems[T any] struct {
	values []T
	split  func(T) (Reply, Reply)
	nested bool
}

func (s pairedItems[T]) len() int {
	if s.nested {
		return len(s.values)
	}
	return 2 * len(s.values)
}

func (s pairedItems[T]) at(i int) Reply {
	if s.nested {
		return Array(s.split(s.values[i]))
	}
	first, second := s.split(s.values[i/2])
	if i%2 == 0 {
		return first
	}
	return second
}

// pairsOf is arrayOf with two items for each value: side by side, or nested in arrays of two, as RESP3 has scores.
func pairsOf[T any](values []T, nested bool, split func(T) (Reply, Reply)) Reply {
	return aggregate(KindArray, pairedItems[T]{values, split, nested})
}

func oneIf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// The rest take a typed method's results as they come: integer(c.DB.LLen(key)). ErrNotFound becomes a null.

func unless(err error, r Reply) Reply {
	if err != nil {
		return Fail(err)
	}
	return r
}

// scalar is unless for the commonest replies.
func scalar(kind Kind, n int64, text string, err error) Reply {
	if err != nil {
		return Fail(err)
	}
	return Reply{form: &scalars[kind], n: n, text: text}
}

func done(err error) Reply              { return scalar(KindStatus, 0, "OK", err) }
func integer(n int64, err error) Reply  { return scalar(KindInt, n, "", err) }
func oneOrZero(b bool, err error) Reply { return scalar(KindInt, oneIf(b), "", err) }
func bulk(text string, err error) Reply { return scalar(KindBulk, 0, text, err) }
func double(f float64, err error) Reply {
	return scalar(KindFloat, int64(math.Float64bits(f)), "", err)
}

func bulks(texts []string, err error) Reply {
	if err != nil {
		return Fail(err).orNullArray()
	}
	return aggregate(KindArray, bulkItems(texts))
}

func maybeBulks(values []store.Maybe[string], err error) Reply {
	return unless(err, arrayOf(values, maybeBulk))
}

func maybeBulk(m store.Maybe[string]) Reply {
	if !m.OK {
		return Null()
	}
	return Bulk(m.Value)
}

// orNullArray is for commands whose null stands for an array.
func (r Reply) orNullArray() Reply {
	if r.Kind() == KindNull {
		return NullArray()
	}
	return r
}
