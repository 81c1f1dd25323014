package inspect_test

import (
	"fmt"
	"log"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/listpack"
	"github.com/marrow/marrow/rax"
	"github.com/marrow/marrow/store"
)

func ExampleListpack() {
	fmt.Print(inspect.Listpack(listpack.New("hi", "-300")))
	// Output:
	// listpack
	// entries 2   size 14 bytes
	//
	//  header                   #0 @6                #1 @10             end
	// ┌─────────────┬─────────┐┌──────┬───────┬────┐┌────────────┬────┐┌────┐┌─────────┐
	// │ 0e 00 00 00 │ 02 00   ││ 82   │ 68 69 │ 03 ││ de d4      │ 02 ││ ff ││ 2 bytes │
	// │ size 14     │ count 2 ││ str6 │ "hi"  │ ←3 ││ int13 -300 │ ←2 ││    ││ spare   │
	// └─────────────┴─────────┘└──────┴───────┴────┘└────────────┴────┘└────┘└─────────┘
}

func ExampleKey() {
	db, err := store.Open(store.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()

	for _, member := range []string{"7", "seven"} {
		_, _ = db.SAdd("lucky", member)
		p, _ := inspect.Key(db, "lucky")
		fmt.Println(p.Title)
	}
	// Output:
	// "lucky" is a set (intset)
	// "lucky" is a set (listpack)
}

func ExampleDiff() {
	t := rax.New[int]()
	t.Set("tea", 1)
	t.Set("test", 2)
	before := inspect.Rax(t)
	t.Set("team", 3)
	_, after := inspect.Diff(before, inspect.Rax(t))
	fmt.Print(after)
	// Output:
	// rax
	// keys *3
	//
	//  "te"
	//  ├─ "a" key
	//  │  └─*"m" key
	//  └─ "st" key
}

func ExamplePicture_Markdown() {
	fmt.Print(inspect.Picture{Title: "Costs", Figures: []inspect.Figure{inspect.Table{
		Header: []string{"key", "bytes"},
		Rows:   [][]inspect.Cell{{{Text: "user_1"}, {Text: "70", Changed: true}}, {{Text: "saved"}, {Text: "-8"}}},
	}}}.Markdown())
	// Output:
	// **Costs**
	//
	// | key | bytes |
	// |---|---:|
	// | `user_1` | **70** |
	// | saved | `-8` |
}
