package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

const linkLife = 15 * time.Minute

// ErrBadLink means that a token is no good.
var ErrBadLink = errors.New("the link has expired or been used")

// Links issues the tokens in links that confirm an email address.
type Links struct{ Redis redis.Cmdable }

// Issue returns a token that works once.
func (l Links) Issue(ctx context.Context, email string) (string, error) {
	token := rand.Text()
	if err := l.Redis.Set(ctx, linkKey(token), email, linkLife).Err(); err != nil {
		return "", err
	}
	return token, nil
}

// Redeem uses up a token, and returns the address that it was issued for.
func (l Links) Redeem(ctx context.Context, token string) (string, error) {
	email, err := l.Redis.GetDel(ctx, linkKey(token)).Result()
	if errors.Is(err, redis.Nil) {
		return "", ErrBadLink
	}
	return email, err
}

func linkKey(token string) string { return fmt.Sprintf("link:%x", sha256.Sum256([]byte(token))) }
