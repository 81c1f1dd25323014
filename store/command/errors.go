package command

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/store"
)

// Error is an error reply. Its text is Redis's, and starts with a code such as ERR or WRONGTYPE.
// [errors.Is] also matches the store's own errors, such as [store.ErrWrongType] and [store.ErrOOM].
type Error struct {
	text  string
	cause error
}

func (e Error) Error() string { return e.text }
func (e Error) Unwrap() error { return e.cause }

// Code returns the text's first word.
func (e Error) Code() string {
	code, _, _ := strings.Cut(e.text, " ")
	return code
}

// causes has Redis's usual words for the errors that commands share. The first stands for no cause.
var causes = [...]struct {
	err  error
	text string
}{
	{},
	{err: store.ErrLogFailed}, // first, as it may be joined to any other
	{bridge.ErrSaveFailed, "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to disk. " +
		"Commands that may modify the data set are disabled, because this instance is configured to report errors during writes " +
		"if RDB snapshotting fails (stop-writes-on-bgsave-error option). Please check the Redis logs for details about the RDB error."},
	{bridge.ErrReadOnly, "READONLY You can't write against a read only replica."},
	{store.ErrWrongType, "WRONGTYPE Operation against a key holding the wrong kind of value"},
	{store.ErrOOM, "OOM command not allowed when used memory > 'maxmemory'."},
	{store.ErrNotInteger, "ERR value is not an integer or out of range"},
	{store.ErrNotFloat, "ERR value is not a valid float"},
	{store.ErrOverflow, "ERR increment or decrement would overflow"},
	{store.ErrNotFinite, "ERR increment would produce NaN or Infinity"},
	{store.ErrTooLong, "ERR string exceeds maximum allowed size (proto-max-bulk-len)"},
	{store.ErrIndexOutOfRange, "ERR index out of range"},
	{store.ErrBusyKey, "BUSYKEY Target key name already exists."},
	{err: store.ErrInvalidArgument},
	{err: store.ErrClosed},
	{err: store.ErrUndeclaredKey},
	{err: store.ErrTxDone},
	{err: context.Canceled},
	{err: context.DeadlineExceeded},
}

var (
	errSyntax     = Errorf("ERR syntax error")
	errNotInteger = Fail(store.ErrNotInteger)
	errNotFloat   = Fail(store.ErrNotFloat)
)

// Errorf returns an error reply, whose text starts with its code. Line ends become spaces, or at its end are dropped.
func Errorf(format string, args ...any) Reply {
	return Reply{form: &scalars[KindError], text: oneLine(strings.TrimRight(fmt.Sprintf(format, args...), "\r\n"))}
}

var oneLine = strings.NewReplacer("\r", " ", "\n", " ").Replace

// Fail returns the reply for an error: a null for [store.ErrNotFound], and otherwise an error reply.
func Fail(err error) Reply {
	if err == store.ErrNotFound { //nolint:errorlint // the store never wraps it, and a miss must be quick
		return Null()
	}
	r := Reply{form: &scalars[KindError]}
	for i := 1; i < len(causes) && r.n == 0; i++ {
		if errors.Is(err, causes[i].err) {
			r.n, r.text = int64(i), causes[i].text
		}
	}
	if known, ok := errors.AsType[Error](err); ok {
		r.text = known.text
	} else if errors.Is(err, store.ErrLogFailed) {
		r.text = "MISCONF Errors writing to the AOF file: " + oneLine(strings.TrimPrefix(err.Error(), store.ErrLogFailed.Error()+": "))
	} else if r.text == "" {
		r.text = "ERR " + oneLine(strings.TrimPrefix(err.Error(), "store: "))
	}
	return r
}

// saying rewords an error reply if it stands for err, where one command has a text of its own.
func (r Reply) saying(err error, text string) Reply {
	if r.Kind() == KindError && causes[r.n].err == err { //nolint:errorlint // both are sentinels
		r.text = text
	}
	return r
}

func errArity(name string) Reply {
	return Errorf("ERR wrong number of arguments for '%s' command", name)
}

// shown is how much of a caller's text an error repeats.
const shown = 128

// cText cuts text as C's %s does: at a zero byte.
func cText(text string) string {
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

// clip is cText for at most so many bytes.
func clip(text string, most int) string { return cText(text[:min(len(text), most)]) }

func errUnknown(args []string) Reply {
	if len(args) == 1 {
		return Errorf("ERR unknown command '%s'", clip(args[0], shown))
	}
	var rest strings.Builder
	for i := 1; i < len(args) && rest.Len() < shown; i++ {
		fmt.Fprintf(&rest, "'%s' ", clip(args[i], shown-rest.Len()))
	}
	return Errorf("ERR unknown command '%s', with args beginning with: %s", clip(args[0], shown), rest.String())
}

func errUnknownSubcommand(args []string) Reply {
	return Errorf("ERR unknown subcommand '%s'. Try %s HELP.", clip(args[1], shown), strings.ToUpper(args[0]))
}

// errSubcommandSyntax is for a subcommand that exists, but not with these arguments.
func errSubcommandSyntax(args []string) Reply {
	return Errorf("ERR unknown subcommand or wrong number of arguments for '%s'. Try %s HELP.", clip(args[1], shown), strings.ToUpper(args[0]))
}
