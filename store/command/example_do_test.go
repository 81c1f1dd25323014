package command_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
)

func ExampleDo() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()
	ctx := context.Background()

	reply, _ := command.Do(ctx, db, "ZADD", "board", "GT", "3", "ada", "2.5", "bob")
	fmt.Println(reply.Int())
	reply, _ = command.Do(ctx, db, "ZRANGE", "board", "0", "-1", "WITHSCORES")
	fmt.Println(reply.Strings(), reply.At(1).Float())

	_, err := command.Do(ctx, db, "GET", "board")
	fmt.Println(errors.Is(err, store.ErrWrongType), err)
	// Output:
	// 2
	// [bob 2.5 ada 3] 2.5
	// true WRONGTYPE Operation against a key holding the wrong kind of value
}

func ExampleExtension() {
	db, _ := store.Open(store.Options{})
	defer func() { _ = db.Close() }()

	greet := command.Spec{
		Name: "greet", Arity: 2, Flags: command.ReadOnly,
		Keys: []command.KeySpec{{Access: command.KeyRO | command.KeyAccess, First: 1}},
		Run: func(c *command.Call) command.Reply {
			name, err := c.DB.HGet(c.Args[1], "name")
			if err != nil {
				return command.Fail(err)
			}
			return command.Bulk("hello, " + name)
		},
	}
	conn := command.New(db, command.Extension{Groups: []command.Group{{Name: "mine", Specs: []command.Spec{greet}}}}).Conn()
	defer conn.Close()

	_, _ = db.HSet("user:1", "name", "Ada")
	fmt.Println(conn.Do(context.Background(), "GREET", "user:1"))
	fmt.Println(conn.Do(context.Background(), "GREET", "user:2"))
	// Output:
	// "hello, Ada" <nil>
	// (nil) <nil>
}
