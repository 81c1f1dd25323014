// Package gobloss finds what encoding/gob would drop from a value without saying so.
package gobloss

import (
	"encoding"
	"encoding/gob"
	"errors"
	"fmt"
	"reflect"
)

// maxDepth stops at a value that contains itself, on which gob would overflow the stack.
const maxDepth = 10_000

// Survey checks values, and remembers their types. The zero Survey is ready to use, by one goroutine.
type Survey struct{ opaque map[reflect.Type]bool }

// Check returns an error if gob would not give v back as it is.
func (l *Survey) Check(v reflect.Value) error { return l.check(v, 0) }

// encodesItself reports whether gob leaves a type to its own methods.
func (l *Survey) encodesItself(t reflect.Type) bool {
	is, known := l.opaque[t]
	if !known {
		p := reflect.PointerTo(t)
		is = p.Implements(reflect.TypeFor[gob.GobEncoder]()) || p.Implements(reflect.TypeFor[encoding.BinaryMarshaler]())
		if l.opaque == nil {
			l.opaque = map[reflect.Type]bool{}
		}
		l.opaque[t] = is
	}
	return is
}

func isScalar(k reflect.Kind) bool { return k <= reflect.Complex128 || k == reflect.String }

func (l *Survey) check(v reflect.Value, depth int) (err error) {
	if depth++; depth > maxDepth {
		return errors.New("the value contains itself, or nests too deep")
	}
	if isScalar(v.Kind()) || l.encodesItself(v.Type()) {
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return l.check(v.Elem(), depth)
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && err == nil && !isScalar(v.Type().Elem().Kind()); i++ {
			err = l.check(v.Index(i), depth)
		}
	case reflect.Map:
		for pairs := v.MapRange(); err == nil && pairs.Next(); {
			if err = l.check(pairs.Key(), depth); err == nil {
				err = l.check(pairs.Value(), depth)
			}
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && err == nil; i++ {
			if field := v.Field(i); isDropped(field) {
				err = fmt.Errorf("gob would drop field %s of %v", v.Type().Field(i).Name, v.Type())
			} else if field.CanInterface() {
				err = l.check(field, depth)
			}
		}
	}
	return err
}

// isDropped reports whether a struct's field holds something, and would come back as its zero value.
func isDropped(field reflect.Value) bool {
	if field.IsZero() {
		return false
	}
	switch kind := field.Kind(); {
	case !field.CanInterface(), kind == reflect.Func, kind == reflect.Chan:
		return true
	case kind != reflect.Pointer:
		return false
	}
	target := field.Elem()
	for n := 0; target.Kind() == reflect.Pointer && !target.IsNil() && n < maxDepth; n++ {
		target = target.Elem()
	}
	switch target.Kind() {
	case reflect.Struct, reflect.Array:
		return false
	case reflect.Slice:
		return target.Len() == 0
	}
	return target.IsZero()
}
