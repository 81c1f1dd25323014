//go:build !purego

package vector

// eachPath calls fn under each set of instructions that the processor has, from the widest down to Go.
func eachPath(fn func(name string)) {
	defer func(was, wasWidest bool) { wide, widest = was, wasWidest }(wide, widest)
	if widest {
		fn("avx512")
	}
	if widest = false; wide {
		fn("avx2")
	}
	wide = false
	fn("go")
}
