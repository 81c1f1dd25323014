// Cacheaside puts a cache in front of a SQL database, here SQLite.
//
// A read that misses loads the row, and all who miss it together share that one query. A row that
// does not exist is remembered too. A write changes the database first and then deletes the entry,
// which also keeps a query that began earlier from caching the old row.
//
// Output:
//
//	after 100 readers        Earl Grey at 350p  queries so far: 1
//	after a new price        Earl Grey at 395p  queries so far: 2
//	a missing row            nothing            queries so far: 3
//	the same again           nothing            queries so far: 3
//	once it is added         Damson jam at 420p queries so far: 4
//	a quote in the SKU       nothing            queries so far: 5
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	_ "github.com/ncruces/go-sqlite3/driver"

	"github.com/marrow/marrow/cache"
	"github.com/marrow/marrow/examples/internal/demo"
)

func main() {
	ctx := context.Background()
	dir := demo.Must(os.MkdirTemp("", "cacheaside"))
	defer func() { demo.Check(os.RemoveAll(dir)) }()
	db := demo.Must(sql.Open("sqlite3", filepath.Join(dir, "shop.db")))
	defer demo.Close(db)
	products := demo.Must(OpenProducts(ctx, db))
	defer demo.Close(products)

	show := func(what, sku string) {
		found := "nothing"
		if p, err := products.Get(ctx, sku); !errors.Is(err, cache.ErrNotFound) {
			demo.Check(err)
			found = fmt.Sprintf("%s at %dp", p.Name, p.Pence)
		}
		fmt.Printf("%-24s %-18s queries so far: %d\n", what, found, products.Queries())
	}

	demo.Check(products.Put(ctx, "tea", Product{"Earl Grey", 350}))
	var readers sync.WaitGroup
	for range 100 {
		readers.Go(func() { demo.Must(products.Get(ctx, "tea")) })
	}
	readers.Wait()
	show("after 100 readers", "tea")

	demo.Check(products.Put(ctx, "tea", Product{"Earl Grey", 395}))
	show("after a new price", "tea")

	show("a missing row", "jam")
	show("the same again", "jam")
	demo.Check(products.Put(ctx, "jam", Product{"Damson jam", 420}))
	show("once it is added", "jam")
	show("a quote in the SKU", "' OR '1'='1")
}
