package remote

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"reflect"

	"github.com/marrow/marrow/internal/gobloss"
)

// Codec turns values into bytes and back. It is called on several goroutines at once. Decode may keep the bytes.
type Codec[V any] interface {
	Encode(value V) ([]byte, error)
	Decode(data []byte) (V, error)
}

// Gob is the default [Codec]. A string or a []byte goes as it is, and all else through [encoding/gob], so concrete types inside
// interfaces must be registered. A value that gob would silently change, by dropping an unexported field or a pointer to a zero, is an error.
type Gob[V any] struct{}

// gobbed lets gob take a nil pointer or an interface.
type gobbed[V any] struct{ Value V }

// Encode implements [Codec].
func (Gob[V]) Encode(value V) ([]byte, error) {
	switch p := any(&value).(type) {
	case *string:
		return []byte(*p), nil
	case *[]byte:
		return *p, nil
	}
	var (
		survey gobloss.Survey
		out    bytes.Buffer
	)
	box := &gobbed[V]{value}
	if err := survey.Check(reflect.ValueOf(box).Elem()); err != nil {
		return nil, err
	}
	err := gob.NewEncoder(&out).Encode(box)
	return out.Bytes(), err
}

// Decode implements [Codec].
func (Gob[V]) Decode(data []byte) (V, error) {
	var (
		box gobbed[V]
		err error
	)
	switch p := any(&box.Value).(type) {
	case *string:
		*p = string(data)
	case *[]byte:
		*p = data
	default:
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&box)
	}
	return box.Value, err
}

// JSON is a [Codec] by the rules of [encoding/json]. For small structs it is shorter and faster than [Gob].
type JSON[V any] struct{}

// Encode implements [Codec].
func (JSON[V]) Encode(value V) ([]byte, error) { return json.Marshal(&value) }

// Decode implements [Codec].
func (JSON[V]) Decode(data []byte) (value V, err error) {
	err = json.Unmarshal(data, &value)
	return value, err
}
