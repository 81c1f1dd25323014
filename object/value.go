package object

// Type is a value's type, as the TYPE command names it.
type Type string

// The types. Those of the filters have RedisBloom's names.
const (
	TypeString Type = "string"
	TypeList   Type = "list"
	TypeHash   Type = "hash"
	TypeSet    Type = "set"
	TypeZSet   Type = "zset"
	TypeStream Type = "stream"
	TypeBloom  Type = "MBbloom--"
	TypeCuckoo Type = "MBbloomCF"
)

// Encoding is a value's representation, as OBJECT ENCODING names it.
type Encoding string

// The encodings.
const (
	Int            Encoding = "int"
	Embstr         Encoding = "embstr"
	Raw            Encoding = "raw"
	Listpack       Encoding = "listpack"
	Listpackex     Encoding = "listpackex" // a small hash whose fields may have deadlines
	Intset         Encoding = "intset"
	Quicklist      Encoding = "quicklist"
	Hashtable      Encoding = "hashtable"
	Skiplist       Encoding = "skiplist"
	StreamEncoding Encoding = "stream"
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
	switch v := v.(type) {
	case *String:
		return v.Clone()
	case *List:
		return v.Clone()
	case *Hash:
		return v.Clone()
	case *Set:
		return v.Clone()
	case *ZSet:
		return v.Clone()
	case *Bloom:
		return v.Clone()
	case *Cuckoo:
		return v.Clone()
	case *Stream:
		if v.Stream != nil {
			return v.Clone()
		}
	}
	return nil
}
