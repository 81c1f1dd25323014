package resp

import "errors"

// MaxLine is the longest inline request, or line that holds a count or a length.
const MaxLine = 64 << 10

// Limits bounds one request.
type Limits struct {
	// Bulk is the length of the longest argument.
	Bulk int64
	// Request is the most memory for one request: its bytes, and 16 for each argument.
	Request int64
	// Stranger applies Redis's limits for a client that has yet to authenticate:
	// ten arguments of 16 KiB.
	Stranger bool
}

const (
	maxArgs      = 1<<31 - 1
	strangerArgs = 10
	strangerBulk = 16 << 10
	argOverhead  = 16
)

// A ProtocolError is a malformed request. Its text is the reply that Redis gives.
type ProtocolError string

func (e ProtocolError) Error() string { return "ERR Protocol error: " + string(e) }

const (
	errCount         ProtocolError = "invalid multibulk length"
	errCountLine     ProtocolError = "too big mbulk count string"
	errCountStranger ProtocolError = "unauthenticated multibulk length"
	errBulk          ProtocolError = "invalid bulk length"
	errBulkLine      ProtocolError = "too big bulk count string"
	errBulkStranger  ProtocolError = "unauthenticated bulk length"
	errInlineLine    ProtocolError = "too big inline request"
	errQuotes        ProtocolError = "unbalanced quotes in request"
	errZeroByte      ProtocolError = "zero byte in inline request"
)

// Errors after which Redis closes the connection without a reply.
var (
	ErrHTTP     = errors.New("the client speaks HTTP")
	ErrTooLarge = errors.New("the client's requests exceed client-query-buffer-limit")
)
