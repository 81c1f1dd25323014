package bridge

import "github.com/marrow/marrow/object"

// Glimpse is a key's value, lent for the length of a call.
type Glimpse struct {
	Type     object.Type
	Encoding object.Encoding // as OBJECT ENCODING has it
	Bytes    []byte          // of a string
	Value    object.Value    // of any other type
	Raw      *object.String  // holds Bytes, if the string has a buffer that can grow
	Record   Record
}

// Record describes the allocation that a key's entry points to.
type Record struct {
	Deadline int64 // Unix milliseconds, or 0
	// Boxed says that it only points to the value, and Long that it has a header of sizes.
	Boxed, Long  bool
	Value, Spare int // bytes, unless it is boxed
	Memory       int // as MEMORY USAGE has it
}

// Glance shows see a key, unless that is missing or has expired. It leaves no trace: it counts no
// hit, miss or use, frees nothing and sends no event. It works inside a transaction that has the key.
func Glance(v View, key string, see func(Glimpse)) {
	EngineOf(v).(glancer).Glance(v, key, see)
}

type glancer interface {
	Glance(v View, key string, see func(Glimpse))
}
