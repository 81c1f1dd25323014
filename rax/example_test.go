package rax_test

import (
	"fmt"
	"strings"

	"github.com/marrow/marrow/rax"
)

func Example() {
	t := rax.New[int]()
	for i, key := range []string{"test", "team", "tea", "to"} {
		t.Set(key, i)
	}
	key, value, _ := t.Floor(nil, "ted")
	fmt.Println(string(key), value)
	for key, value := range t.From("ted") {
		fmt.Println(key, value)
	}
	// Output:
	// team 1
	// test 0
	// to 3
}

func ExampleTree_Layout() {
	var t rax.Tree[bool]
	for _, key := range []string{"test", "team", "tea"} {
		t.Set(key, true)
	}
	for _, n := range t.Layout().Nodes {
		fmt.Println(strings.Repeat(".", n.Depth)+n.Label, n.IsKey)
	}
	// Output:
	// te false
	// .a true
	// ..m true
	// .st true
}
