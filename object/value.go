package object

// Type is a value's type, as the TYPE command names it.
type Type string

// The types.
const (
	TypeString Type = "string"
	TypeList   Type = "list"
	TypeHash   Type = "hash"
	TypeSet    Type = "set"
	TypeZSet   Type = "zset"
)

// Encoding is a value's representation, as OBJECT ENCODING names it.
type Encoding string

// The encodings.
const (
	Int       Encoding = "int"
	Embstr    Encoding = "embstr"
	Raw       Encoding = "raw"
	Listpack  Encoding = "listpack"
	Intset    Encoding = "intset"
	Quicklist Encoding = "quicklist"
	Hashtable Encoding = "hashtable"
	Skiplist  Encoding = "skiplist"
)

// Value is a pointer to one of this package's types, such as a *[String] or a *[Hash].
type Value interface {
	Type() Type
	Encoding() Encoding
	// Len counts a collection's items, or a string's bytes.
	Len() int
	// MemoryUsage returns the heap bytes that the value holds, in constant time.
	MemoryUsage() int
}

// Clone returns an independent copy of a value, or nil for one that this package did not make.
func Clone(v Value) Value {
	if v, ok := v.(interface{ clone() Value }); ok {
		return v.clone()
	}
	return nil
}

func (s *String) clone() Value { return s.Clone() }
func (l *List) clone() Value   { return l.Clone() }
func (h *Hash) clone() Value   { return h.Clone() }
func (s *Set) clone() Value    { return s.Clone() }
func (z *ZSet) clone() Value   { return z.Clone() }
