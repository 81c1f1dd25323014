package server

import "log/slog"

// Options configures [New]. The zero value serves trusted local clients.
type Options struct {
	// Password, unless empty, is required of every client, by AUTH or HELLO.
	Password string
	// MaxClients bounds the connections that are open at once. Zero or less means 10,000.
	MaxClients int
	// OnShutdown is all that SHUTDOWN does besides saving; without it, the command gets an error.
	// It runs on a goroutine of its own, and may call [Server.Close].
	OnShutdown func()
	// Logger hears of panics, failed accepts, and clients that are cut off. Nil discards them.
	Logger *slog.Logger
}

const defaultMaxClients = 10_000
