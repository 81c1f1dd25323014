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
// Unless the field exists with type F, it sets *err, and the result must not be used.
func FieldOf[S, F any](err *error, path ...string) Field[S, F] {
	var offsets []uintptr
	typ := reflect.TypeFor[*S]()
	for _, name := range path {
		var field reflect.StructField
		if typ.Kind() == reflect.Pointer && typ.Elem().Kind() == reflect.Struct {
			field, _ = typ.Elem().FieldByName(name)
		}
		if len(field.Index) != 1 {
			*err = fmt.Errorf("%v has no field %s", typ, name)
			return Field[S, F]{}
		}
		offsets, typ = append(offsets, field.Offset), field.Type
	}
	if typ != reflect.TypeFor[F]() {
		*err = fmt.Errorf("field %v of %v is a %v", path, reflect.TypeFor[S](), typ)
		return Field[S, F]{}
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
