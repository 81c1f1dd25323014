package remote

import "errors"

// Errors, for use with [errors.Is].
var (
	// ErrEviction is how locks and limits refuse a server that may evict their keys.
	ErrEviction = errors.New("remote: the server may evict keys: set its maxmemory-policy to noeviction, or set AllowEviction")
	// ErrNoQuorum means that too few of a [Redlock]'s servers answered.
	ErrNoQuorum = errors.New("remote: too few servers answered")
	// ErrEncode wraps an error of [Codec.Encode].
	ErrEncode = errors.New("remote: the value cannot be encoded")
	// ErrDecode wraps an error of [Codec.Decode].
	ErrDecode = errors.New("remote: the value in Redis cannot be decoded")
)

var (
	errNilClient = errors.New("remote: the client is nil")
	errYoung     = errors.New("remote: the server may have forgotten its votes: it has not been up for RestartDelay, or does not allow INFO")
)
