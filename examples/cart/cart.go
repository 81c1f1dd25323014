package main

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/marrow/marrow/store"
)

const (
	maxQuantity = 99
	keepFor     = 30 * 24 * time.Hour
)

// ErrTooMany means that a change was refused.
var ErrTooMany = fmt.Errorf("a cart holds at most %d of a product", maxQuantity)

// Cart is what one shopper means to buy.
type Cart struct {
	db  *store.DB
	key string
}

// UserCart returns a user's cart.
func UserCart(db *store.DB, user string) Cart { return Cart{db, "cart:user:" + user} }

// GuestCart returns the cart of a cookie. Its prefix differs, so no cookie can name a user's cart.
func GuestCart(db *store.DB, cookie string) Cart { return Cart{db, "cart:guest:" + cookie} }

// Add puts in n of a product, which the caller has found in its catalogue. A negative n takes out.
func (c Cart) Add(product string, n int) error {
	return c.db.Atomic([]string{c.key}, func(tx *store.Tx) error {
		items, err := quantities(tx.HGetAll(c.key))
		if err != nil {
			return err
		}
		if n > maxQuantity-items[product] {
			return ErrTooMany
		}
		return c.set(tx, product, items[product]+n)
	})
}

// Absorb moves in all of another cart, up to the limit for each product.
func (c Cart) Absorb(other Cart) error {
	if other == c {
		return nil
	}
	return c.db.Atomic([]string{c.key, other.key}, func(tx *store.Tx) error {
		ours, err1 := quantities(tx.HGetAll(c.key))
		theirs, err2 := quantities(tx.HGetAll(other.key))
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		for product, n := range theirs {
			if err := c.set(tx, product, min(ours[product]+n, maxQuantity)); err != nil {
				return err
			}
			// One at a time, so that a retry after an error counts nothing twice.
			if _, err := tx.HDel(other.key, product); err != nil {
				return err
			}
		}
		return nil
	})
}

// Items returns the quantity of each product.
func (c Cart) Items() (map[string]int, error) { return quantities(c.db.HGetAll(c.key)) }

func (c Cart) set(tx *store.Tx, product string, n int) (err error) {
	if n > 0 {
		_, err = tx.HSet(c.key, product, strconv.Itoa(n))
	} else {
		_, err = tx.HDel(c.key, product) // the key goes with its last field
	}
	if err == nil {
		_, err = tx.Expire(c.key, keepFor)
	}
	return err
}

// quantities parses the result of HGetAll.
func quantities(fields map[string]string, err error) (map[string]int, error) {
	if err != nil {
		return nil, err
	}
	items := make(map[string]int, len(fields))
	for product, text := range fields {
		if items[product], err = strconv.Atoi(text); err != nil {
			return nil, err
		}
	}
	return items, nil
}
