package rdb

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/internal/num"
	"github.com/marrow/marrow/object"
)

// Encoder turns keys into bytes for [Writer.WriteEncoded]. Many goroutines may use one at once.
// It keeps nothing that it is given, and only reads values. A deadline is a Unix millisecond, or 0 for none.
type Encoder struct {
	version Version
	filters FilterRule
	omitted *keyList
}

type keyList struct {
	mu   sync.Mutex
	keys []string
}

func newEncoder(version Version, filters FilterRule) (Encoder, error) {
	switch version = cmp.Or(version, Latest); {
	case version < Redis70 || !version.readable():
		return Encoder{}, fmt.Errorf("rdb: Version is %d, not %d to %d, or %d for Valkey", version, Redis70, Latest, Valkey9)
	case filters > OmitFilters:
		return Encoder{}, fmt.Errorf("rdb: Filters is %d, which is no rule", filters)
	case filters == KeepFilters && version != Latest:
		filters = RefuseFilters
	}
	return Encoder{version: version, filters: filters}, nil
}

// AppendString appends a key that holds a string.
func (e Encoder) AppendString(dst []byte, key, value string, deadline int64) []byte {
	return appendText(appendText(append(appendDeadline(dst, deadline), byte(kindString)), key), value)
}

// Append appends a key of any type. An empty collection, other than a stream, is no key and adds nothing.
// With a [*RefusedError] it returns dst as it was.
func (e Encoder) Append(dst []byte, key string, value object.Value, deadline int64) ([]byte, error) {
	if isEmpty(value) {
		return dst, nil
	}
	if e.filters == OmitFilters && isFilter(value) {
		e.omitted.mu.Lock()
		defer e.omitted.mu.Unlock()
		e.omitted.keys = append(e.omitted.keys, strings.Clone(key))
		return dst, nil
	}
	out := appendDeadline(dst, deadline)
	kindAt := len(out)
	out, k, refused := e.appendValue(appendText(append(out, 0), key), value)
	if refused != "" {
		return dst, &RefusedError{strings.Clone(key), e.version, string(refused)}
	}
	out[kindAt] = byte(k)
	return out, nil
}

func appendDeadline(dst []byte, deadline int64) []byte {
	if deadline == 0 {
		return dst
	}
	return appendTime(append(dst, opDeadlineMs), max(deadline, 1))
}

func isEmpty(value object.Value) bool {
	switch v := value.(type) {
	case *object.List:
		return v.Len() == 0
	case *object.Hash:
		return v.Len() == 0
	case *object.Set:
		return v.Len() == 0
	case *object.ZSet:
		return v.Len() == 0
	}
	return false
}

// A refusal names what a version cannot hold. It is empty if all is well.
type refusal string

// appendValue appends a value, and says in which layout.
func (e Encoder) appendValue(dst []byte, value object.Value) ([]byte, kind, refusal) {
	var k kind
	switch v := value.(type) {
	case *object.String:
		dst, k = appendString(dst, v), kindString
	case *object.List:
		dst, k = e.appendList(dst, v), kindListNodes
	case *object.Set:
		dst, k = e.appendSet(dst, v)
	case *object.ZSet:
		dst, k = e.appendZSet(dst, v)
	case *object.Hash:
		return e.appendHash(dst, v)
	case *object.Stream:
		return e.appendStream(dst, v)
	case *object.Bloom:
		return e.appendFilter(dst, bloomModule, v)
	case *object.Cuckoo:
		return e.appendFilter(dst, cuckooModule, v)
	default:
		return dst, 0, "a value that package object did not make"
	}
	return dst, k, ""
}

func appendString(dst []byte, s *object.String) []byte {
	text := s.Bytes()
	if text == nil {
		text = s.AppendTo(make([]byte, 0, 3*num.MaxIntLen))
	}
	return appendText(dst, mem.String(text))
}
