package main

import (
	"errors"
	"time"

	"github.com/marrow/marrow/store"
)

// The reasons for which Buy turns a shopper away.
var (
	ErrSoldOut = errors.New("sold out")
	ErrOneEach = errors.New("this shopper already has one")
	ErrOver    = errors.New("the sale is over")
)

// Sale is a limited stock of one product. Its store must not evict, as by default it does not.
// To remember the buyers across a restart, open it with persist.Open.
type Sale struct {
	db     *store.DB
	buyers string
	stock  int64
	ends   time.Time
}

// NewSale returns the sale of a product.
func NewSale(db *store.DB, product string, stock int64, ends time.Time) Sale {
	return Sale{db, "buyers:" + product, stock, ends}
}

// Buy sets one unit aside for a shopper. It is safe to repeat.
func (s Sale) Buy(shopper string) error {
	return s.db.Atomic([]string{s.buyers}, func(tx *store.Tx) error {
		switch has, err := tx.SIsMember(s.buyers, shopper); {
		case err != nil:
			return err
		case has:
			return ErrOneEach
		}
		switch sold, err := tx.SCard(s.buyers); {
		case err != nil:
			return err
		case sold >= s.stock:
			return ErrSoldOut
		case tx.Now().After(s.ends):
			return ErrOver
		}
		// A transaction does not roll back, so its write comes after all of its checks.
		_, err := tx.SAdd(s.buyers, shopper)
		return err
	})
}

// Buyers returns those who have a unit, in no order.
func (s Sale) Buyers() ([]string, error) { return s.db.SMembers(s.buyers) }
