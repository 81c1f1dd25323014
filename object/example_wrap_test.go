package object_test

import (
	"fmt"

	"github.com/marrow/marrow/object"
)

// A store of small hashes that keeps only their bytes.
func ExampleHash_Wrap() {
	var (
		stored []byte
		h      object.Hash
	)
	for _, field := range []string{"name", "born"} {
		h.Wrap(nil, stored, false)
		h.Set(field, "?")
		stored = h.Packed() // nil once it is a hashtable, when the store must keep h itself
	}
	loaded, err := object.LoadHash(nil, object.Listpack, stored)
	fmt.Println(len(stored), loaded.Len(), err)

	_, err = object.LoadHash(nil, object.Listpack, stored[:20])
	fmt.Println(err)
	// Output:
	// 25 2 <nil>
	// listpack: corrupt encoding: header says 25 bytes, found 20
}
