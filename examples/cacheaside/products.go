package main

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/marrow/marrow/cache"
)

// Product is a row of the table.
type Product struct {
	Name  string
	Pence int64
}

// Products is a table with a cache in front. A change that does not go through
// this value's Put, such as another process's, shows only once the entry expires.
type Products struct {
	db    *sql.DB
	cache *cache.Cache[string, Product]
}

// OpenProducts makes the table if need be.
func OpenProducts(ctx context.Context, db *sql.DB) (*Products, error) {
	const schema = `CREATE TABLE IF NOT EXISTS products (sku TEXT PRIMARY KEY, name TEXT NOT NULL, pence INTEGER NOT NULL)`
	if _, err := db.ExecContext(ctx, schema); err != nil {
		return nil, err
	}
	c, err := cache.New(cache.Options[string, Product]{
		MaxEntries:  10_000,
		TTL:         10 * time.Minute,
		Jitter:      0.1, // rows that were loaded together do not expire together
		NotFoundTTL: time.Minute,
		MaxLoads:    8, // a cold cache does not flood the database
	})
	if err != nil {
		return nil, err
	}
	return &Products{db, c}, nil
}

// Get returns a product, or cache.ErrNotFound.
func (ps *Products) Get(ctx context.Context, sku string) (Product, error) {
	return ps.cache.Load(ctx, sku, ps.query)
}

func (ps *Products) query(ctx context.Context, sku string) (p Product, err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second) // a load is shared, so it has no caller's deadline
	defer cancel()
	err = ps.db.QueryRowContext(ctx, `SELECT name, pence FROM products WHERE sku = ?`, sku).Scan(&p.Name, &p.Pence)
	if errors.Is(err, sql.ErrNoRows) {
		err = cache.ErrNotFound
	}
	return p, err
}

// Put adds a product or replaces it.
func (ps *Products) Put(ctx context.Context, sku string, p Product) error {
	defer ps.cache.Delete(sku) // after an error too, since the write may have happened all the same
	_, err := ps.db.ExecContext(ctx, `REPLACE INTO products (sku, name, pence) VALUES (?, ?, ?)`, sku, p.Name, p.Pence)
	return err
}

// Queries counts the reads that have reached the database.
func (ps *Products) Queries() int64 { return ps.cache.Stats().Loads }

// Close stops the cache. The database stays open.
func (ps *Products) Close() error { return ps.cache.Close() }
