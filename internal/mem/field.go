package mem

import (
	"fmt"
	"reflect"
	"unsafe"
)

// A Field reaches a field of type F that another module's struct S does not export.
type Field[S, F any] struct {
	pointers []uintptr // the offsets of the pointers on the way
	offset   uintptr
}

// FieldOf finds a field by name; all names but the last are of pointers to structs.
// It panics unless the field exists with type F, which is what makes [Field.In] safe.
func FieldOf[S, F any](path ...string) Field[S, F] {
	var offsets []uintptr
	typ := reflect.TypeFor[*S]()
	for _, name := range path {
		field, ok := typ.Elem().FieldByName(name)
		if !ok || typ.Kind() != reflect.Pointer || len(field.Index) != 1 {
			panic(fmt.Sprintf("mem: %v has no field %s", typ, name))
		}
		offsets, typ = append(offsets, field.Offset), field.Type
	}
	if typ != reflect.TypeFor[F]() {
		panic(fmt.Sprintf("mem: field %v of %v is a %v", path, reflect.TypeFor[S](), typ))
	}
	last := len(offsets) - 1
	return Field[S, F]{offsets[:last], offsets[last]}
}

// In returns the field's address in s. No pointer on the way may be nil.
func (f *Field[S, F]) In(s *S) *F {
	p := unsafe.Pointer(s)
	for _, offset := range f.pointers {
		p = *(*unsafe.Pointer)(unsafe.Add(p, offset))
	}
	return (*F)(unsafe.Add(p, f.offset))
}
