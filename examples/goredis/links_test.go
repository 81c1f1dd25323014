package main

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/server"
)

// newRedis returns a client of an empty store, and the store, for looking behind the client's back.
func newRedis(t *testing.T) (*redis.Client, *store.DB) {
	t.Helper()
	db, err := store.Open(store.Options{})
	require.NoError(t, err)
	srv := server.New(db, server.Options{})
	// Addr is never dialled. Without it go-redis looks up "localhost", and package net crashes
	// if its first lookup is inside a synctest bubble and a later one is outside.
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:0", Dialer: srv.Dial})
	t.Cleanup(func() {
		assert.NoError(t, client.Close())
		assert.NoError(t, srv.Close())
		assert.NoError(t, db.Close())
	})
	return client, db
}

func issue(t *testing.T, links Links) string {
	t.Helper()
	token, err := links.Issue(t.Context(), "ada@example.com")
	require.NoError(t, err)
	return token
}

func TestLinkWorksOnce(t *testing.T) {
	t.Parallel() // nothing is shared, so there is nothing to flush
	client, _ := newRedis(t)
	links := Links{client}
	token := issue(t, links)

	email, err := links.Redeem(t.Context(), token)
	require.NoError(t, err)
	assert.Equal(t, "ada@example.com", email)

	_, err = links.Redeem(t.Context(), token)
	assert.ErrorIs(t, err, ErrBadLink)
}

func TestLinkExpires(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		client, _ := newRedis(t) // inside the bubble, so that the store has its clock
		links := Links{client}
		early, late := issue(t, links), issue(t, links)

		time.Sleep(15*time.Minute - time.Second)
		_, err := links.Redeem(t.Context(), early)
		assert.NoError(t, err)

		time.Sleep(2 * time.Second)
		_, err = links.Redeem(t.Context(), late)
		assert.ErrorIs(t, err, ErrBadLink)
	})
}

func TestTokenIsNotStored(t *testing.T) {
	t.Parallel()
	client, db := newRedis(t)
	token := issue(t, Links{client})

	keys, err := db.Keys("*")
	require.NoError(t, err)
	require.Len(t, keys, 1)
	assert.NotContains(t, keys[0], token)
}

func TestOutageIsNotABadLink(t *testing.T) {
	t.Parallel()
	client, db := newRedis(t)
	links := Links{client}
	token := issue(t, links)

	require.NoError(t, db.Close())
	_, err := links.Redeem(t.Context(), token)
	require.Error(t, err)
	assert.NotErrorIs(t, err, ErrBadLink)
}
