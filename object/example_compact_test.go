package object_test

import (
	"fmt"
	"runtime"
	"strconv"

	"github.com/marrow/marrow/object"
)

func ExampleCompact() {
	set := object.NewSet(object.DefaultConfig())
	for i := range 2000 {
		set.Add("user:" + strconv.Itoa(i))
	}
	for i := range 800 {
		set.Remove("user:" + strconv.Itoa(i))
	}

	before := set.MemoryUsage()
	for range object.Compact(set) {
		runtime.Gosched() // a store lets others have its lock here
	}
	fmt.Println(set.Len(), set.Encoding(), set.MemoryUsage() < before)
	// Output: 1200 hashtable true
}
