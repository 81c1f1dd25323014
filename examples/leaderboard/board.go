package main

import "github.com/marrow/marrow/store"

// Board holds each player's best score.
type Board struct {
	db  *store.DB
	key string
}

// Row is one line of the table.
type Row struct {
	Rank   int64 // from 1
	Player string
	Score  float64
}

// NewBoard returns the board of that name.
func NewBoard(db *store.DB, name string) Board { return Board{db, "board:" + name} }

// Record keeps a score if it is the player's best.
func (b Board) Record(player string, score float64) error {
	_, err := b.db.ZAddGT(b.key, store.Z{Member: player, Score: score})
	return err
}

// Top returns the first n rows.
func (b Board) Top(n int64) (rows []Row, err error) {
	err = b.db.Atomic([]string{b.key}, func(tx *store.Tx) error {
		rows, err = b.page(tx, 0, n-1)
		return err
	})
	return rows, err
}

// Around returns a player's row with up to n on each side, or store.ErrNotFound.
func (b Board) Around(player string, n int64) (rows []Row, err error) {
	// One transaction, or a new score could move the player off the page between the reads.
	err = b.db.Atomic([]string{b.key}, func(tx *store.Tx) error {
		at, err := tx.ZRevRank(b.key, player)
		if err != nil {
			return err
		}
		rows, err = b.page(tx, max(at-n, 0), at+n)
		return err
	})
	return rows, err
}

func (b Board) page(tx *store.Tx, first, last int64) ([]Row, error) {
	if last < first {
		return nil, nil // a negative index would count from the end
	}
	members, err := tx.ZRevRangeWithScores(b.key, first, last)
	if err != nil {
		return nil, err
	}
	rows := make([]Row, len(members))
	for i, z := range members {
		better, err := tx.ZCount(b.key, store.Excl(z.Score), store.ScoreBound{})
		if err != nil {
			return nil, err
		}
		rows[i] = Row{better + 1, z.Member, z.Score}
	}
	return rows, nil
}
