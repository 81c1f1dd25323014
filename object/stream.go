package object

import (
	"cmp"

	"github.com/marrow/marrow/internal/mem"
	"github.com/marrow/marrow/stream"
)

// Stream is a [stream.Stream] as a [Value].
type Stream struct{ *stream.Stream }

// NewStream returns an empty stream with the limits and the idempotency window of cfg.
func NewStream(cfg Config) *Stream {
	s := &Stream{stream.New()}
	s.Limits = cfg.StreamLimits()
	_ = s.SetWindow(cfg.streamWindow()) // one that Validate refuses leaves the default
	return s
}

func (c *Config) streamWindow() stream.Window {
	return stream.WindowOf(cmp.Or(c.StreamIDMPDuration, defaults.StreamIDMPDuration), cmp.Or(c.StreamIDMPMaxSize, defaults.StreamIDMPMaxSize))
}

// StreamLimits returns the settings that say when a stream's node is full.
func (c *Config) StreamLimits() stream.Limits {
	return stream.Limits{NodeMaxBytes: c.StreamNodeMaxBytes, NodeMaxEntries: c.StreamNodeMaxEntries}
}

// Type returns [TypeStream].
func (*Stream) Type() Type { return TypeStream }

// Encoding returns [StreamEncoding].
func (*Stream) Encoding() Encoding { return StreamEncoding }

// MemoryUsage returns the heap bytes held.
func (s *Stream) MemoryUsage() int { return mem.Size(mem.SizeOf[Stream]()) + s.Stream.MemoryUsage() }

// Clone returns a deep copy.
func (s *Stream) Clone() *Stream { return &Stream{s.Stream.Clone()} }
