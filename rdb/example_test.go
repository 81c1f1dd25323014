package rdb_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/marrow/marrow/object"
	"github.com/marrow/marrow/rdb"
)

func Example() {
	tags := object.NewSet(object.DefaultConfig())
	tags.AddAll("go", "redis")

	var file bytes.Buffer
	w, err := rdb.NewWriter(&file, rdb.WriteOptions{})
	if err != nil {
		log.Fatal(err)
	}
	if err := w.Write(rdb.Entry{DB: 2, Key: "tags", Value: tags}); err != nil {
		log.Fatal(err)
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}

	r := rdb.NewReader(&file, rdb.ReadOptions{})
	for e, err := range r.All() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Version(), e.DB, e.Key, e.Value.Type(), e.Value.Encoding(), e.Value.Len())
	}
	// Output: REDIS0014 2 tags set listpack 2
}

func ExampleDump() {
	session := object.NewHash(object.DefaultConfig())
	session.Set("token", "abc")
	payload, _ := rdb.Dump(session, rdb.Redis70)
	value, _ := rdb.Restore(payload, nil)
	fmt.Println(value.(*object.Hash).Get("token"))

	session.SetDeadline("token", 4102444800000)
	_, err := rdb.Dump(session, rdb.Redis70)
	fmt.Println(err)
	// Output:
	// abc true
	// rdb: version 10 cannot hold deadlines on hash fields
}
