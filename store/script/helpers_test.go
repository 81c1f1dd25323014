package script_test

import (
	"context"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/marrow/marrow/store"
	"github.com/marrow/marrow/store/command"
	"github.com/marrow/marrow/store/script"
)

func newEngine(tb testing.TB, storeOpts store.Options, opts script.Options) *command.Engine {
	db, err := store.Open(storeOpts)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = db.Close() })
	return command.New(db, script.Commands(opts))
}

type client struct {
	*command.Conn
	tb testing.TB
}

func connect(tb testing.TB, engine *command.Engine) client {
	conn := engine.Conn()
	tb.Cleanup(conn.Close)
	return client{conn, tb}
}

func newClient(tb testing.TB, opts script.Options) client {
	return connect(tb, newEngine(tb, store.Options{}, opts))
}

// do returns a reply as [command.Reply.String] shows it.
func (c client) do(args ...string) string { return c.Pipeline(c.tb.Context(), args).String() }

func (c client) eval(source string, args ...string) string {
	return c.do(append([]string{"EVAL", source, "0"}, args...)...)
}

// onLog returns a logger through which a script calls f.
func onLog(f func(message string)) *slog.Logger { return slog.New(logHook{slog.DiscardHandler, f}) }

type logHook struct {
	slog.Handler
	f func(string)
}

func (logHook) Enabled(context.Context, slog.Level) bool { return true }

func (h logHook) Handle(_ context.Context, r slog.Record) error {
	h.f(r.Message)
	return nil
}
