//go:build !amd64 || purego

package vector

func eachPath(fn func(name string)) { fn("go") }
