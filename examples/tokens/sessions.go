package main

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/marrow/marrow/store"
)

// ErrSignedOut means that a token has ended, or never was one.
var ErrSignedOut = errors.New("not signed in")

// Sessions issues and checks login tokens. Every field must be set.
type Sessions struct {
	DB     *store.DB
	Idle   time.Duration // a session ends after so long with no request,
	MaxAge time.Duration // and so long after it began
}

// SignIn returns a new token for a user who has proved who they are.
func (s Sessions) SignIn(user string) (token string, err error) {
	token = rand.Text()
	key := sessionKey(token)
	err = s.DB.Atomic([]string{key}, func(tx *store.Tx) error {
		if _, err := tx.HSetEXWithArgs(key, store.HSetEXOptions{TTL: s.MaxAge}, "user", user); err != nil {
			return err
		}
		_, err := tx.Expire(key, s.Idle)
		return err
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// User returns whose token this is, and restarts its idle time.
func (s Sessions) User(token string) (string, error) {
	key := sessionKey(token)
	// This needs no transaction: Expire cannot bring back a session that has ended.
	if _, err := s.DB.Expire(key, s.Idle); err != nil {
		return "", err
	}
	user, err := s.DB.HGet(key, "user")
	if errors.Is(err, store.ErrNotFound) {
		return "", ErrSignedOut
	}
	return user, err
}

// SignOut ends a session at once.
func (s Sessions) SignOut(token string) error {
	_, err := s.DB.Del(sessionKey(token))
	return err
}

func sessionKey(token string) string {
	return fmt.Sprintf("session:%x", sha256.Sum256([]byte(token)))
}
